// Sizes the tiles and blocks of kernels/matmul/cpu_packed.cl.

#include <algorithm>
#include <bit>

#include "ops/kernels.hpp"
#include "ops/matmul/problem.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

constexpr std::size_t tile_vectors = 2;
constexpr std::size_t most_depth = 512;

/// As many as the registers hold: AVX-512 and NEON have 32, and AVX2 and SSE have 16.
std::size_t tile_rows(const Device& device) {
#ifdef __aarch64__
  constexpr bool is_arm = true;
#else
  constexpr bool is_arm = false;
#endif
  return is_arm || device.properties().vector_width >= 16 ? 12 : 6;
}

/// A block of C, in tiles.
struct Block {
  std::size_t down = 1;
  std::size_t across = 1;
};

/// The block with which the busiest core ends first. Small blocks share the work evenly, but each
/// packs its own parts of A and B.
Block choose_block(const MatmulProblem& p, Block tiles, std::size_t most_across) {
  // The cost of packing a row of tiles' A, and a column's B, where multiplying one tile costs 1.
  constexpr double pack_a = 0.3;
  constexpr double pack_b = 2;
  const std::size_t cores = std::max(p.device.properties().compute_units, 1U);
  const std::size_t least_columns = divide_up(tiles.across, most_across);
  Block best;
  double best_cost = 0;
  for (std::size_t columns = least_columns;
       columns <= std::min(tiles.across, least_columns + cores); ++columns) {
    for (std::size_t rows = 1; rows <= std::min(tiles.down, cores); ++rows) {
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

void run_cpu_packed(const MatmulProblem& p) {
  const std::size_t width = vector_width(p.device, p.dtype);
  const std::size_t rows = tile_rows(p.device);
  const std::size_t columns = tile_vectors * width;
  // PoCL gives the size of a core's L2 cache as its local memory. B takes half of it.
  const std::size_t room = std::min(p.device.properties().local_memory / 2, 512 * kib);
  const std::size_t panel_row = columns * size_of(p.dtype);
  const std::size_t depth =
      std::clamp(std::bit_floor(room / panel_row / 4), std::size_t{16}, most_depth);
  const std::size_t panels = std::max<std::size_t>(room / panel_row / depth, 1);

  const Kernel& kernel =
      builtin_kernel(p.device, "matmul/cpu_packed.cl", "matmul_cpu_packed", p.dtype,
                     {{"WIDTH", width},
                      {"ROWS", rows},
                      {"VECTORS", tile_vectors},
                      {"DEPTH", depth},
                      {"PANELS", panels}});
  const Block tiles{divide_up(p.m, rows), divide_up(p.n, columns)};
  const Block block = choose_block(p, tiles, panels);
  launch_product(
      p, kernel,
      p.batch * divide_up(tiles.down, block.down) * divide_up(tiles.across, block.across),
      {block.down * rows, block.across * columns});
}

bool suits_cpu_packed(const MatmulProblem& p) { return is_cpu(p.device); }

}  // namespace

constinit const MatmulPath cpu_packed_path{"cpu_packed", suits_cpu_packed, run_cpu_packed};

}  // namespace stoker::ops
