#include "ops/matmul/halves_plan.hpp"

#include <algorithm>
#include <cmath>

#include "ops/matmul/padding.hpp"
#include "runtime/lists/capture.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

struct TilingCost {
  hopper::HalvesTiling tiling;
  /// For a block of K, in each round of tiles.
  double block_us;
  /// What that gains when all SMs are busy, as they share the cache and the power.
  double crowding_us;
  /// To store a tile.
  double results_us;
};

constexpr auto tiling_costs = std::to_array<TilingCost>({
    {{1, 1, 1}, 0.106, 0.087, 0.58},
    {{1, 1, 2}, 0.152, 0.043, 0.32},
    {{2, 2, 1}, 0.270, 0.091, 2.03},
    {{3, 2, 1}, 0.405, 0.119, 2.25},
    {{2, 3, 1}, 0.417, 0.060, 3.39},
    {{3, 3, 1}, 0.619, 0.087, 4.03},
    {{2, 4, 1}, 0.557, 0.045, 5.04},
});

/// A tensor map holds an address, so it would not follow a buffer that a list replaces.
bool must_be_copied(const Matrix& x, std::size_t rows, std::size_t columns,
                    const Buffer& prepared) {
  return !prepared &&
         (runtime::Capture::current() != nullptr || !has_aligned_starts(x, rows, columns));
}

double memory_us(std::size_t bytes) { return real(bytes) / 2.6e6; }

double operands_and_result_us(const MatmulProblem& p) {
  return memory_us(2 * (p.m * p.k + p.k * p.n + p.m * p.n));
}

double copy_us(std::size_t elements) { return elements == 0 ? 0 : 2 + real(elements) / 7.5e5; }

double copies_us(const MatmulProblem& p, bool of_a, bool of_b) {
  return copy_us((of_a ? p.m * p.k : 0) + (of_b ? p.k * p.n : 0));
}

/// Arithmetic and memory hide most of each other, but not all.
double overlapped(double a, double b) { return std::sqrt(a * a + b * b); }

/// Whether the boxes that the kernel reads would straddle lines of the cache.
bool straddles_lines(const Matrix& x, std::size_t rows, std::size_t columns, bool copied) {
  const Storage storage = storage_of(x, rows, columns).value_or(Storage{});
  const std::size_t stride =
      copied ? padded_shape({rows, columns})[storage.transposed ? 0 : 1] : storage.stride;
  return stride % line_halves != 0;
}

double products_per_sm(const MatmulProblem& p) {
  return real(p.m * p.n) * real(p.k) / real(p.device.properties().compute_units);
}

}  // namespace

HalvesPlan plan_halves(const MatmulProblem& p) {
  constexpr double start = 4.1;
  constexpr double us_per_straddling_box = 0.047;
  HalvesPlan plan{.copied = {must_be_copied(p.a, p.m, p.k, p.prepared_a),
                             must_be_copied(p.b, p.k, p.n, p.prepared_b)}};
  const bool a_straddles = straddles_lines(p.a, p.m, p.k, plan.copied[0] || p.prepared_a);
  const bool b_straddles = straddles_lines(p.b, p.k, p.n, plan.copied[1] || p.prepared_b);
  const double depth = real(round_up(p.k, hopper::step_depth)) / hopper::block_depth;
  const bool is_linear = p.finish.activation <= Activation::relu;
  const std::size_t sms = p.device.properties().compute_units;

  double least = INFINITY;
  for (const auto& [tiling, block_us, crowding_us, results_us] : tiling_costs) {
    const std::size_t tiles = divide_up(divide_up(p.m, hopper::box_side), tiling.down) *
                              divide_up(divide_up(p.n, hopper::box_side), tiling.across);
    const int straddling = (a_straddles ? tiling.down : 0) + (b_straddles ? tiling.across : 0);
    const double us =
        real(divide_up(tiles, sms)) * (depth * block_us + results_us * (is_linear ? 1 : 2.2)) +
        real(tiles) / real(sms) * depth * (crowding_us + straddling * us_per_straddling_box);
    if (us >= least) continue;
    least = us;
    plan.tiling = tiling;
    plan.blocks = std::min(tiles, sms * tiling.on_each_sm);
  }
  plan.us = start + copies_us(p, plan.copied[0], plan.copied[1]) +
            overlapped(least, operands_and_result_us(p));
  return plan;
}

double tiled_halves_us(const MatmulProblem& p) { return 6 + products_per_sm(p) / 1.8e5; }

double vendor_halves_us(const MatmulProblem& p) {
  constexpr double start = 6.5;
  double products = products_per_sm(p) / 2.8e6;
  double memory = operands_and_result_us(p);
  double passes = 0;
  if (gains_by_padding(p)) {
    passes = copies_us(p, !p.prepared_a && !has_aligned_lines(p.a, p.m, p.k),
                       !p.prepared_b && !has_aligned_lines(p.b, p.k, p.n)) +
             copy_us(has_aligned_lines(p.c, p.m, p.n) ? 0 : p.m * p.n);
  } else if (!is_all_aligned(p)) {
    products *= 8;
    memory *= 2;
  }
  const bool finishes = !p.finish.only_scales();
  if (finishes) passes += 1.6 + memory_us(8 * p.m * p.n);
  const double on_host = finishes ? 16 : 11;
  return std::max(on_host, start + overlapped(products, memory) + passes);
}

}  // namespace stoker::ops
