#include <algorithm>
#include <cmath>

#include "stoker/timer.hpp"
#include "support/quantile.hpp"

namespace stoker {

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
