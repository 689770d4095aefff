#pragma once

// Numbers as people type them, whatever the locale.

#include <optional>
#include <string_view>
#include <vector>

#include "stoker/operation.hpp"

namespace stoker::cli {

/// An integer in decimal or hex, a float, `inf`, `nan`, `true` or `false`. Nothing for other text.
/// Throws for a number that no type can hold.
std::optional<Scalar> parse_number(std::string_view text);

/// Throws for anything but a number from `least` to `most`.
double parse_in_range(std::string_view text, double least, double most, bool whole);

/// Sizes with `,` or `x` between them, as in "16,16" and "4096x64". Nothing for other text.
std::optional<std::vector<std::size_t>> parse_sizes(std::string_view text);

}  // namespace stoker::cli
