#pragma once

// What the checks of the built-in operations share.

#include <cmath>
#include <vector>

#include "ops/types.hpp"
#include "stoker/sweep.hpp"

namespace stoker::bench {

using HostInputs = std::span<const HostArray>;

/// A tolerance of so many last places of the type that arithmetic is done in; 0 for integers.
inline double ulps(double count, DType dtype) {
  return !is_float(dtype) ? 0 : count * (dtype == DType::float64 ? 0x1p-52 : 0x1p-23);
}

/// The last place of a 16-bit float of this magnitude, and 0 for other types.
double last_place_if_half(double magnitude, DType dtype);

/// Unlike std::max, it keeps a NaN.
inline double worse_of(double a, double b) { return std::isnan(b) || b > a ? b : a; }

/// The indices that check_elements asks for.
std::vector<std::size_t> sample_indices(std::size_t size, std::size_t most);

/// "every element", or "a sample".
inline const char* extent_checked(std::size_t size, std::size_t most) {
  return size <= most ? "every element" : "a sample";
}

}  // namespace stoker::bench
