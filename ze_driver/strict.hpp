#pragma once

#include <cstdlib>
#include <string_view>

namespace stoker::ze {

/// Whether to show the mistakes that a CPU hides. The environment is read once.
inline bool is_strict() {
  static const bool strict = [] {
    const char* value = std::getenv("STOKER_ZE_STRICT");
    return value != nullptr && *value != '\0' && std::string_view(value) != "0";
  }();
  return strict;
}

}  // namespace stoker::ze
