#pragma once

// Inputs for the commands that check a device, and float64 results to hold it to.

#include <cstddef>
#include <vector>

namespace stoker::cli {

inline constexpr double rounding_unit = 0x1p-24;

std::vector<float> random_values(std::size_t count, unsigned seed);

/// Raises `worst` to this value's error as a share of `scale`. Unlike std::max, it keeps a NaN.
void note_error(double& worst, double value, double exact, double scale);

/// The largest error in c = a b, of side n, as a share of sum |a| |b|.
double product_error(const std::vector<float>& a, const std::vector<float>& b,
                     const std::vector<float>& c, std::size_t n);
double product_tolerance(std::size_t n);

}  // namespace stoker::cli
