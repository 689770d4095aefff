// From a warp's finished sums to guarded results in C.
#pragma once

#include "matmul/hopper/epilogue.cuh"
#include "matmul/hopper/guard.cuh"
#include "matmul/hopper/row_scratch.cuh"

namespace stoker::hopper {

// Stores a warp's 16 x 128 results, which begin at (top, left), and returns how many were rejected.
// Unless it `stores`, it only counts.
template <bool stores>
__device__ int guard_results(const Sums& sums, float* scratch, const Output& c, Index top,
                             Index left, const Line* a_lines, const Line* b_lines) {
  const int lane = threadIdx.x % 32;
  const RowScratchOf<patch_columns> rows(scratch);
  const Line own_row = a_lines[top + lane % warp_rows];
  Line columns[4];
#pragma unroll
  for (int j = 0; j < 4; ++j) columns[j] = b_lines[left + 32 * j + lane];
  const Output::Window window = c.window(top, left + lane);

  float rejected = 0;  // The float pipe counts in half the instructions.
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    rows.fill(sums, half);
#pragma unroll 1
    for (int first = 0; first < 8; first += 4) {
      Addends addends[4][4];
#pragma unroll
      for (int i = 0; i < 16 && stores; ++i) {
        addends[i / 4][i % 4] = window.fetch(8 * half + first + i / 4, 32 * (i % 4));
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const int down = 8 * half + first + i;
        const Line row = {__shfl_sync(~0u, own_row.root, down),
                          __shfl_sync(~0u, own_row.floor, down)};
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          const float sum = guarded_result(rows.read(first + i, j), row, columns[j], rejected);
          if (stores) window.store(down, 32 * j, sum, addends[i][j]);
        }
      }
    }
  }
  return __reduce_add_sync(~0u, static_cast<int>(rejected));
}

// Returns what the repair is told of this quarter of a patch. With a beta it needs the quarter as
// it was, so a rejection holds back every store.
__device__ inline int store_results(const Sums& sums, float* scratch, const Output& c, Index top,
                                    Index left, const Line* a_lines, const Line* b_lines) {
  const int held =
      ACCUMULATES ? guard_results<false>(sums, scratch, c, top, left, a_lines, b_lines) : 0;
  return repair_notice(
      held > 0 ? held : guard_results<true>(sums, scratch, c, top, left, a_lines, b_lines));
}

}  // namespace stoker::hopper
