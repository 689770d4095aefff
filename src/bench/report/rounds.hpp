#pragma once

// One time from a row's rounds, and how sure it is.

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/quantile.hpp"

namespace stoker::bench {

/// To the nanosecond. Work that queues nothing, or a coarse clock, would give 0.
inline double microseconds_of(double seconds) {
  return std::max(std::round(seconds * 1e9), 1.0) / 1e3;
}

/// Other work on the machine adds time to many rounds, and luck takes some from a few. On a busy
/// machine the lower quartile repeats from run to run better than the least or the median does.
class Rounds {
 public:
  /// There must be one or more.
  explicit Rounds(std::vector<double> times) : sorted_(std::move(times)) {
    std::ranges::sort(sorted_);
  }

  double time() const { return quantile(sorted_, quartile); }

  /// Its ratios to the ends of its 95% confidence interval, less 1. They come from ranks alone,
  /// since times often gather at two values, as when threads do or do not share a core.
  double below() const { return time() / quantile(sorted_, quartile - reach()) - 1; }
  double above() const { return quantile(sorted_, quartile + reach()) / time() - 1; }

 private:
  static constexpr double quartile = 0.25;

  double count() const { return static_cast<double>(sorted_.size()); }
  double reach() const { return 2 * std::sqrt(quartile * (1 - quartile) / count()); }

  std::vector<double> sorted_;
};

}  // namespace stoker::bench
