#pragma once

#include <cstddef>
#include <string>

namespace stoker {

#pragma GCC visibility push(default)

/// "512 B", "1.5 MiB".
std::string format_bytes(std::size_t bytes);

#pragma GCC visibility pop

}  // namespace stoker
