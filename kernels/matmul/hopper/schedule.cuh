// Deals the tiles of C to the pairs of blocks in a persistent grid.
#pragma once

#include "matmul/hopper/bands.cuh"
#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/ptx.cuh"

namespace stoker::hopper {

// One panel of A by one or two of B. With an odd number of panels of A, a pair's second block gets
// an `a_panel` past the end.
struct Tile {
  int a_panel;
  int b_panel;
  bool wide;
  int part;  // Of K.
  int first_block;
  int end_block;
};

// Wide tiles load less for the same work, so they go first. What would leave the last round short
// of work is dealt as narrow tiles, and so is an odd last panel of B.
class Schedule {
 public:
  __device__ Schedule(Index m, Index n, Index k, int part_count)
      : a_panels(ceil_div(m, panel_lines)),
        b_panels(ceil_div(n, panel_lines)),
        blocks(ceil_div(k, block_depth)),
        parts(part_count) {}

  template <typename Visit>
  __device__ void for_each_tile(Visit visit) const {
    const unsigned pairs = gridDim.x / pair_blocks;
    if (IN_PARTS) {
      for (unsigned i = blockIdx.x / pair_blocks; i < rows() * b_panels * parts; i += pairs) {
        const int a_panel = i % rows() * pair_blocks + cluster_rank();
        const int b_panel = i / rows() % b_panels;
        const int part = i / rows() / b_panels;
        const auto start = [&](Index number) { return static_cast<int>(number * blocks / parts); };
        visit(Tile{a_panel, b_panel, false, part, start(part), start(part + 1)});
      }
      return;
    }
    const unsigned cells = rows() * columns();
    const unsigned odd = b_panels % 2 * rows();
    const unsigned spare = cells % pairs;
    const bool spare_stay_wide = 2 * spare + odd > pairs && spare + odd <= pairs;
    const unsigned wide = spare_stay_wide ? cells : cells - spare;
    const unsigned halves_end = wide + 2 * (cells - wide);

    for (unsigned i = blockIdx.x / pair_blocks; i < halves_end + odd; i += pairs) {
      int row = i - halves_end;
      int b_panel = b_panels - 1;
      if (i < halves_end) {
        const unsigned half = i < wide ? 2 * i : wide + i;
        const uint2 cell = locate_in_bands(half / 2, rows(), columns());
        row = cell.y;
        b_panel = 2 * cell.x + half % 2;
      }
      visit(Tile{row * pair_blocks + cluster_rank(), b_panel, i < wide, 0, 0, blocks});
    }
  }

  const int a_panels;
  const int b_panels;
  const int blocks;
  const int parts;

 private:
  // C is a grid of cells, each two panels by two.
  __device__ unsigned rows() const { return ceil_div(a_panels, pair_blocks); }
  __device__ unsigned columns() const { return b_panels / 2; }
};

}  // namespace stoker::hopper
