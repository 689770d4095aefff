#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace stoker {

/// The value that this share of the values lies below, interpolated. There must be one or more.
inline double quantile(std::span<const double> sorted, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

}  // namespace stoker
