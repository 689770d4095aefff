#pragma once

// How a 16-bit product on Hopper is cut up, and how long each path would take. The estimates are in
// microseconds, fitted on an H100.

#include <array>

#include "ops/matmul/hopper.hpp"

namespace stoker::ops {

struct HalvesPlan {
  hopper::HalvesTiling tiling{};
  /// Whether A and B are padded first.
  std::array<bool, 2> copied{};
  std::size_t blocks = 0;
  double us = 0;
};

/// The fastest for kernels/matmul/hopper/halves.cu.
HalvesPlan plan_halves(const MatmulProblem& problem);

double tiled_halves_us(const MatmulProblem& problem);
double vendor_halves_us(const MatmulProblem& problem);

}  // namespace stoker::ops
