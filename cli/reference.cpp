#include "reference.hpp"

#include <cmath>
#include <random>

namespace stoker::cli {

std::vector<float> random_values(std::size_t count, unsigned seed) {
  std::minstd_rand engine(seed);
  std::uniform_real_distribution<float> uniform(-4, 4);
  std::vector<float> values(count);
  for (float& value : values) value = uniform(engine);
  return values;
}

void note_error(double& worst, double value, double exact, double scale) {
  const double error = value == exact ? 0 : std::abs(value - exact) / scale;
  if (std::isnan(error) || error > worst) worst = error;
}

double product_error(const std::vector<float>& a, const std::vector<float>& b,
                     const std::vector<float>& c, std::size_t n) {
  double worst = 0;
  // The host would take minutes over every row, so it checks some from the first to the last.
  constexpr std::size_t rows_checked = 32;
  for (std::size_t sample = 0; sample < rows_checked; ++sample) {
    const std::size_t row = sample * (n - 1) / (rows_checked - 1);
    std::vector<double> exact(n);
    std::vector<double> magnitude(n);
    for (std::size_t k = 0; k < n; ++k) {
      for (std::size_t column = 0; column < n; ++column) {
        const double product = static_cast<double>(a[row * n + k]) * b[k * n + column];
        exact[column] += product;
        magnitude[column] += std::abs(product);
      }
    }
    for (std::size_t column = 0; column < n; ++column) {
      note_error(worst, c[row * n + column], exact[column], magnitude[column]);
    }
  }
  return worst;
}

// In a short sum, a few roundings can all fall one way.
double product_tolerance(std::size_t n) {
  return std::max(std::sqrt(static_cast<double>(n)), 8.0) * rounding_unit;
}

}  // namespace stoker::cli
