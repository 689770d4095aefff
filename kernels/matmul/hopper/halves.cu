// Products of float16 or bfloat16 matrices, with the epilogue, in one pass over the caller's
// arrays.
//
// In each block one thread loads boxes of A and B, and two warpgroups each compute 64 rows of a
// tile. While one block of an SM stores its results, the other has the tensor cores.
//
// Macros: BFLOAT16, for the operands; A_TURNED and B_TURNED, if the operand is not dense along K;
// STORED and BIAS, the types of C and the bias; and those of matmul/epilogue.h.

#include "matmul/hopper/bands.cuh"
#include "matmul/hopper/epilogue.cuh"
#include "matmul/hopper/ring.cuh"
#include "matmul/hopper/row_scratch.cuh"

namespace stoker::hopper {

using Ring = RingOf<halves_slots, 1>;
using Result = OutputOf<STORED, BIAS>;

template <bool turned>
__device__ void load_panel(unsigned to, const TensorMap& map, int line, int k, unsigned barrier) {
#pragma unroll
  for (int box = 0; box < 2; ++box, line += box_side) {
    copy_box(to + box * box_bytes, map, turned ? line : k, turned ? k : line, barrier);
  }
}

__device__ void add_blocks(Sums& sums, int blocks, Ring ring, int group) {
  constexpr int a_step = A_TURNED ? step_depth * line_bytes : step_bytes;
  constexpr int b_step = B_TURNED ? step_depth * line_bytes : step_bytes;
#pragma unroll 1
  for (int block = 0; block < blocks; ++block) {
    const int slot = ring.take();
    const Descriptor a(ring.address(slot) + group * box_bytes);
    const Descriptor b(ring.address(slot) + plane_bytes);
    begin_products();
#pragma unroll
    for (int step = 0; step < block_depth / step_depth; ++step) {
      start_product<BFLOAT16, A_TURNED, B_TURNED>(sums, a.at(step * a_step), b.at(step * b_step),
                                                  true);
    }
    commit_products();
    await_products(sums);
    ring.release(slot);
  }
}

// `window` starts at this lane's column.
__device__ __forceinline__ void store_rows(const Sums& sums, RowScratch rows,
                                           const Result::Window& window) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    rows.fill(sums, half);
#pragma unroll 1
    for (int first = 0; first < 8; first += 2) {
      const int down = 8 * half + first;
      Addends addends[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) addends[i] = window.fetch(down + i / 4, 32 * (i % 4));
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        window.store(down + i / 4, 32 * (i % 4), rows.read(first + i / 4, i % 4), addends[i]);
      }
    }
  }
}

}  // namespace stoker::hopper

// `a` and `b` are the memory that the maps name, which tells the queue what is read.
__global__ void __launch_bounds__(stoker::hopper::halves_threads, 2)
    hopper_halves(const __grid_constant__ stoker::hopper::TensorMap a_map,
                  const __grid_constant__ stoker::hopper::TensorMap b_map, const void* a,
                  const void* b, int m, int n, int k, void* c, long long c_offset,
                  long long c_row_stride, const void* bias, stoker::hopper::Terms terms) {
  using namespace stoker::hopper;
  extern __shared__ __align__(1024) unsigned char ring_memory[];
  Ring ring(shared_address(ring_memory));
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
  const uint2 cell =
      locate_in_bands(blockIdx.x, ceil_div(m, panel_lines), ceil_div(n, panel_lines));
  const int left = cell.x * panel_lines;
  const int top = cell.y * panel_lines;
  const int blocks = ceil_div(k, block_depth);

  if (threadIdx.x == 0) ring.initialise();
  __syncthreads();
  if (warp == math_warps) {
#pragma unroll 1
    for (int block = 0; block < blocks && threadIdx.x % 32 == 0; ++block) {
      ring.load([&](unsigned to, unsigned barrier) {
        load_panel<A_TURNED>(to, a_map, top, block * block_depth, barrier);
        load_panel<B_TURNED>(to + plane_bytes, b_map, left, block * block_depth, barrier);
      });
    }
    return;
  }

  Sums sums = {};
  add_blocks(sums, blocks, ring, warp / 4);
  named_wait<32 * math_warps>(1);  // After this, nothing reads the ring.
  if (top + warp * warp_rows >= m) return;
  const Result result{static_cast<STORED*>(c) + c_offset, m,    n, c_row_stride,
                      static_cast<const BIAS*>(bias),     terms};
  const RowScratch rows(reinterpret_cast<float*>(ring_memory + warp * (slice_bytes / math_warps)));
  const Result::Window window = result.window(top + warp * warp_rows, left + threadIdx.x % 32);
  if (__all_sync(~0u, window.is_regular_to(warp_rows - 1, patch_columns - 32))) {
    store_rows(sums, rows, window.as_regular());
  } else {
    store_rows(sums, rows, window);
  }
}
