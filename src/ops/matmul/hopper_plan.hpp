#pragma once

// How the float32 product on Hopper is cut up, and how long its passes take.

#include <algorithm>

#include "ops/matmul/hopper.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {

/// What one launch of the split makes of `m` rows of A and `n` columns of B, in the units of
/// layout.hpp. One buffer holds it: all the slices, and then the lines.
struct SplitPlan {
  SplitPlan(std::size_t m, std::size_t n, std::size_t k)
      : a_panels(divide_up(m, hopper::panel_lines)),
        panels(a_panels + divide_up(n, hopper::panel_lines)),
        blocks(divide_up(k, hopper::block_depth)) {}

  static constexpr std::size_t panel_lines_bytes = sizeof(float) * 2 * hopper::panel_lines;
  std::size_t panel_bytes() const { return blocks * hopper::slice_bytes; }
  std::size_t bytes() const { return panels * (panel_bytes() + panel_lines_bytes); }

  /// The split is fastest when five of its blocks fit on an SM, if there are enough to fill them.
  std::size_t cluster() const {
    const std::size_t best_share = panels * blocks <= 256 ? 8 : 18;
    return std::min<std::size_t>(divide_up(blocks, best_share), hopper::largest_split_cluster);
  }
  /// With fewer than three on an SM, it is better to read part of the data twice.
  std::size_t slab_blocks() const {
    constexpr std::size_t largest_slab = 32;
    return std::min(divide_up(blocks, cluster()), largest_slab);
  }

  struct Part {
    Buffer slices;
    Buffer lines;
  };
  Part part(const Buffer& all, Side side) const {
    const std::size_t first = side == Side::left ? 0 : a_panels;
    const std::size_t count = side == Side::left ? a_panels : panels - a_panels;
    return {all.sub(first * panel_bytes(), count * panel_bytes()),
            all.sub(panels * panel_bytes() + first * panel_lines_bytes, count * panel_lines_bytes)};
  }

  std::size_t a_panels;
  std::size_t panels;
  std::size_t blocks;
};

/// A problem in the units of layout.hpp. Its estimates are in microseconds, fitted on an H100.
struct HopperPlan {
  explicit HopperPlan(const MatmulProblem& p)
      : split(p.prepared_a ? 0 : p.m, p.prepared_b ? 0 : p.n, p.k),
        patches(divide_up(p.m, hopper::patch_rows) * divide_up(p.n, hopper::panel_lines)),
        narrow_tiles(divide_up(divide_up(p.m, hopper::panel_lines), hopper::pair_blocks) *
                     divide_up(p.n, hopper::panel_lines)),
        sms(p.device.properties().compute_units) {
    // The partial sums take no more room than the operands.
    const std::size_t most = std::min({SplitPlan(p.m, p.n, p.k).bytes() / (patches * patch_bytes),
                                       split.blocks / 2, sms / hopper::pair_blocks});
    for (std::size_t count = 2; count <= most; ++count) {
      if (multiply_us(count) < multiply_us(parts)) parts = count;
    }
  }

  static constexpr std::size_t patch_bytes =
      sizeof(float) * hopper::patch_rows * hopper::patch_columns;
  std::size_t pairs() const { return std::min(narrow_tiles * parts, sms / hopper::pair_blocks); }

  double multiply_us(std::size_t part_count) const {
    constexpr double us_per_block = 1.05;
    constexpr double us_per_round = 2;
    const std::size_t rounds = divide_up(narrow_tiles * part_count, sms / hopper::pair_blocks);
    const double products = real(rounds * divide_up(split.blocks, part_count)) * us_per_block;
    if (part_count == 1) return products;
    constexpr double join_start = 2;
    constexpr double us_per_part = 0.25;
    constexpr double partial_bytes_per_us = 3e6;
    // Narrow tiles are also a little slower than wide ones.
    return 1.05 * products + real(rounds) * us_per_round + join_start +
           real(part_count) * (us_per_part + real(patches * patch_bytes) / partial_bytes_per_us);
  }

  /// When all patches are recomputed, those of a last round that would leave half of the SMs idle
  /// are shared out in pieces.
  std::size_t cut_patches() const { return patches % sms <= sms / 2 ? patches % sms : 0; }
  /// One layer of threads alone on an SM would wait on its own loads.
  std::size_t repair_layers() const { return patches < 2 * sms ? 2 : 1; }

  double repair_rounds() const {
    constexpr double share_of_piece = 0.4;
    return real(divide_up(patches - cut_patches(), sms)) +
           real(divide_up(hopper::patch_pieces * cut_patches(), sms)) * share_of_piece;
  }
  /// With all patches recomputed.
  double repair_us() const {
    constexpr double start = 2;
    constexpr double us_per_block = 3.25;
    return start + repair_rounds() * real(split.blocks) * us_per_block;
  }

  SplitPlan split;
  std::size_t patches;
  std::size_t narrow_tiles;
  std::size_t sms;
  std::size_t parts = 1;  ///< Of K.
};

inline double fast_us(const MatmulProblem& p, const HopperPlan& plan) {
  constexpr double start = 12;
  constexpr double split_bytes_per_us = 1.3e6;
  constexpr double results_per_us = 1.25e6;
  return start + real(plan.split.bytes()) / split_bytes_per_us + plan.multiply_us(plan.parts) +
         real(p.m) * real(p.n) / results_per_us;
}

inline double float32_arithmetic_us(const MatmulProblem& p, const HopperPlan& plan) {
  constexpr double start = 15;
  constexpr double products_per_us_per_sm = 1.85e5;
  // The other paths can take a whole batch in one launch.
  // They also lose part of what a last round of patches leaves idle.
  const double idle =
      plan.patches > plan.sms ? plan.repair_rounds() * real(plan.sms) / real(plan.patches) : 1;
  return start / real(p.batch) +
         (0.75 + 0.25 * idle) * real(plan.patches * hopper::patch_rows * hopper::patch_columns) *
             real(p.k) / (products_per_us_per_sm * real(plan.sms));
}

}  // namespace stoker::ops
