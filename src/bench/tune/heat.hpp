#pragma once

// Checks and times sets of parameter values against each other.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/tune/gain.hpp"
#include "ops/parameters.hpp"
#include "stoker/sweep.hpp"

namespace stoker::bench {

struct Entrant {
  std::string name;
  ops::ParameterValues values;
  ShapeTimes times{};
  /// Why it is out. Then its times mean nothing.
  std::string fault{};
};

/// Told what comes next, and how much of the heat is done. It throws to stop the work.
using Announce = std::function<void(const std::string& next, double fraction)>;

/// Gives each entrant its times or its fault, on new arrays of each of the sweep's shapes. If
/// `path` is not empty, an entrant with which the work takes another is out.
void run_heat(const Device& device, const Sweep& sweep, std::vector<Entrant>& entrants,
              const Announce& announce, const std::string& path);

}  // namespace stoker::bench
