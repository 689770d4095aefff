#pragma once

// The work by which each parameter is judged.

#include <string_view>
#include <vector>

#include "stoker/sweep.hpp"

namespace stoker::bench {

struct Study {
  /// A parameter's name, or how the names of the speeds begin.
  std::string_view name;
  /// It has one contender, and shapes of several kinds.
  Sweep sweep;
  /// For speeds: shapes that fill the device, at which they are measured.
  std::vector<Shape> full_shapes{};
};

/// In the order in which to search them.
std::vector<Study> studies_for(const Device& device);

/// Whether the operation runs on the kernels that the study tunes.
bool concerns(const Study& study, std::string_view operation_name);

}  // namespace stoker::bench
