#pragma once

#include <string>
#include <string_view>

#include "support/numbers.hpp"

namespace stoker::formats {

/// For OpenCL C or CUDA C++, with all that it includes.
inline constexpr std::size_t max_source_size = 32 * mib;
/// Of a source with its includes, and again of all that its macros read and write.
inline constexpr std::size_t max_source_tokens = 8'000'000;
/// For PTX, a cubin or SPIR-V.
inline constexpr std::size_t max_binary_size = 512 * mib;

bool has_byte_order_mark(std::string_view text);

/// The text in UTF-8 with no byte-order mark, and with "\n" at the end of every line. Throws,
/// naming `name`, if it is not text.
std::string plain_text(std::string_view text, std::string_view name);

}  // namespace stoker::formats
