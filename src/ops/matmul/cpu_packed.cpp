// Sizes the tiles and blocks of kernels/matmul/cpu_packed.cl.

#include <algorithm>
#include <bit>

#include "ops/kernels.hpp"
#include "ops/matmul/problem.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// A block of C, in tiles.
struct Block {
  std::size_t down = 1;
  std::size_t across = 1;
};

/// The block with which the busiest core ends first. Small blocks share the work evenly, but each
/// packs its own parts of A and B.
Block choose_block(const MatmulProblem& p, Block tiles, Block most) {
  // The cost of packing a row of tiles' A, and a column's B, where multiplying one tile costs 1.
  constexpr double pack_a = 0.3;
  constexpr double pack_b = 2;
  const std::size_t cores = std::max(p.device.properties().compute_units, 1U);
  const std::size_t least_columns = divide_up(tiles.across, most.across);
  const std::size_t least_rows = divide_up(tiles.down, most.down);
  Block best;
  double best_cost = 0;
  for (std::size_t columns = least_columns;
       columns <= std::min(tiles.across, least_columns + cores); ++columns) {
    for (std::size_t rows = least_rows; rows < std::min(tiles.down + 1, least_rows + cores);
         ++rows) {
      const Block block{divide_up(tiles.down, rows), divide_up(tiles.across, columns)};
      const std::size_t count =
          divide_up(tiles.down, block.down) * divide_up(tiles.across, block.across);
      const auto down = static_cast<double>(block.down);
      const auto across = static_cast<double>(block.across);
      const double cost = static_cast<double>(divide_up(p.batch * count, cores)) *
                          (down * across + pack_a * down + pack_b * across);
      if (best_cost == 0 || cost < best_cost) {
        best = block;
        best_cost = cost;
      }
    }
  }
  return best;
}

/// The sizes of a tile, and of the panels of B that a core holds.
struct Panels {
  Panels(const Device& device, DType sum, std::size_t most_vectors = SIZE_MAX)
      : width(vector_width(device, sum)),
        vectors(std::min(tuned(device, "matmul.tile_vectors"), most_vectors)),
        rows(std::min(tuned(device, "matmul.tile_sums") / vectors,
                      std::max<std::size_t>(width, 12))),
        columns(vectors * width) {
    const std::size_t room = cpu_local_room(device);  // For B.
    const std::size_t panel_row = columns * size_of(sum);
    depth = std::clamp(std::bit_floor(room / panel_row / 4), std::size_t{16},
                       tuned(device, "matmul.depth"));
    count = std::max<std::size_t>(room / panel_row / depth, 1);
  }

  /// Sums that wait in local memory take most of what B leaves.
  std::size_t kept_down() const { return std::max<std::size_t>(depth * 3 / 4 / rows, 1); }

  std::vector<Macro> macros(const MatmulProblem& p, bool in_c, bool prepared) const {
    const auto is_turned = [](const Matrix& x) {
      return x.row_stride == 1 && x.column_stride != 1;
    };
    return {{"A_TURNED", is_turned(p.a)},
            {"B_TURNED", is_turned(p.b)},
            {"WIDTH", width},
            {"ROWS", rows},
            {"VECTORS", vectors},
            {"DEPTH", depth},
            {"PANELS", count},
            {"IN_C", in_c},
            {"KEPT_DOWN", kept_down()},
            {"PREPARED", prepared}};
  }

  std::size_t width;
  std::size_t vectors;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  std::size_t count;
};

/// A narrow or short C gets a tile to match, so that few of its sums are wasted.
Panels panels_for(const MatmulProblem& p) {
  const std::size_t width = vector_width(p.device, p.sum());
  Panels panels(p.device, p.sum(), p.prepared_b ? SIZE_MAX : divide_up(p.n, width));
  panels.rows = std::min(panels.rows, std::bit_ceil(p.m));
  return panels;
}

void run_cpu_packed(const MatmulProblem& problem) {
  MatmulProblem p = problem;
  const Panels panels = panels_for(p);
  const bool prepared = static_cast<bool>(p.prepared_b);
  if (prepared) p.b = {p.prepared_b, p.sum()};
  const bool in_c = p.finish.is_plain() && size_of(p.c.dtype) == size_of(p.sum());
  const Kernel& kernel = product_kernel(p, "matmul/cpu_packed.cl", "matmul_cpu_packed",
                                        panels.macros(p, in_c, prepared));
  const Block tiles{divide_up(p.m, panels.rows), divide_up(p.n, panels.columns)};
  const bool keeps_sums = !in_c && p.k > panels.depth;
  const Block block =
      choose_block(p, tiles, {keeps_sums ? panels.kept_down() : tiles.down, panels.count});
  launch_product(
      p, kernel,
      p.batch * divide_up(tiles.down, block.down) * divide_up(tiles.across, block.across),
      {block.down * panels.rows, block.across * panels.columns});
}

/// A is read by rows as it is, so only B has a form of its own.
Buffer prepare_cpu_packed(const Queue& queue, const Array& matrix, Side side) {
  if (!is_cpu(queue.device()) || side == Side::left) return {};
  MatmulProblem p{
      .queue = queue, .device = queue.device(), .n = matrix.shape()[1], .k = matrix.shape()[0]};
  p.a = p.b = matrix_of(matrix);
  const Panels panels(p.device, p.sum());
  p.c = matrix_of(empty(queue, {p.k, round_up(p.n, panels.columns)}, p.sum()));
  launch_product(p,
                 product_kernel(p, "matmul/cpu_prepare.cl", "matmul_cpu_prepare",
                                panels.macros(p, true, true)),
                 divide_up(p.k, panels.depth) * divide_up(p.n, panels.count * panels.columns));
  return p.c.buffer;
}

bool suits_cpu_packed(const MatmulProblem& p) { return is_cpu(p.device); }

}  // namespace

constinit const MatmulPath cpu_packed_path{"cpu_packed", suits_cpu_packed, run_cpu_packed, true,
                                           prepare_cpu_packed};

}  // namespace stoker::ops
