#pragma once

#include <string>

namespace stoker::formats {

/// Returns anything but a C++ symbol as it is, and also one that might take too long to spell out.
std::string demangle(const std::string& symbol);

}  // namespace stoker::formats
