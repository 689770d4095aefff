#pragma once

#include <string_view>

#include "support/process.hpp"

namespace stoker::ze {

/// Whether to show the mistakes that a CPU hides. The environment is read once.
inline bool is_strict() {
  static const bool strict = [] {
    const std::string_view value = environment("STOKER_ZE_STRICT");
    return !value.empty() && value != "0";
  }();
  return strict;
}

}  // namespace stoker::ze
