// Between the second pass and the third, where K was cut into parts: adds the parts in order, and
// guards each result.
//
// Macros: those of matmul/epilogue.h.

#include "matmul/hopper/epilogue.cuh"
#include "matmul/hopper/guard.cuh"

// A block for each quarter of a patch. Its threads have their sums as wgmma.cuh lays them out.
__global__ void __launch_bounds__(stoker::hopper::quarter_fours)
    hopper_join(const float* partials, int parts, const float* a_lines, const float* b_lines,
                long long m, long long n, float* c, long long c_offset, long long c_row_stride,
                const float* bias, stoker::hopper::Terms terms, unsigned char* rejected) {
  using namespace stoker::hopper;
  const unsigned across = ceil_div(n, patch_columns);
  const Index top = Index{blockIdx.x / 4 / across} * patch_rows + blockIdx.x % 4 * warp_rows;
  const Index row = top + threadIdx.x % 32 / 4;
  const Index column =
      Index{blockIdx.x / 4 % across} * patch_columns + threadIdx.x / 32 * 8 + threadIdx.x % 4 * 2;
  const float4* from = reinterpret_cast<const float4*>(partials) +
                       Index{blockIdx.x} * parts * quarter_fours + threadIdx.x;
  const Output::Window window =
      Output{c + c_offset, m, n, c_row_stride, bias, terms}.window(row, column);
  await_previous_kernel();

  Line rows[2];
  Line columns[2];
  for (int i = 0; i < 2; ++i) {
    rows[i] = reinterpret_cast<const Line*>(a_lines)[row + 8 * i];
    columns[i] = reinterpret_cast<const Line*>(b_lines)[column + i];
  }
  float sums[4] = {};
#pragma unroll 4
  for (int part = 0; top < m && part < parts; ++part) {
    const float4 four = from[part * quarter_fours];
    sums[0] += four.x;
    sums[1] += four.y;
    sums[2] += four.z;
    sums[3] += four.w;
  }
  Addends addends[4];
  int rejections = 0;
  for (int i = 0; i < 4; ++i) {
    addends[i] = window.fetch(i / 2 * 8, i % 2);
    float rejection = 0;
    sums[i] = guarded_result(sums[i], rows[i / 2], columns[i % 2], rejection);
    rejections += __syncthreads_count(top < m && rejection > 0);
  }
  if (threadIdx.x == 0) rejected[blockIdx.x] = repair_notice(rejections);
  // With a beta, the repair needs the quarter as it was.
  if (ACCUMULATES && rejections > 0) return;
  for (int i = 0; i < 4; ++i) window.store(i / 2 * 8, i % 2, sums[i], addends[i]);
}
