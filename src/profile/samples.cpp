#include <algorithm>
#include <cmath>

#include "stoker/timer.hpp"

namespace stoker {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

}  // namespace

Samples::Samples(std::vector<double> measured) : seconds(std::move(measured)) {
  if (seconds.empty()) return;
  std::ranges::sort(seconds);
  median = quantile(seconds, 0.5);
  if (median <= 0) return;
  const auto width = [&](double reach) {
    return (quantile(seconds, 0.5 + reach) - quantile(seconds, 0.5 - reach)) / median;
  };
  constexpr double normal_interquartile_range = 1.349;
  spread = width(0.25) / normal_interquartile_range;
  // The count of samples below the true median is binomial, whatever the shape of the noise.
  uncertainty = width(1.96 * 0.5 / std::sqrt(static_cast<double>(seconds.size()))) / 2;
}

}  // namespace stoker
