// Products of float16 or bfloat16 matrices, with the epilogue, in one pass over the caller's
// arrays.
//
// A block takes every gridDim-th tile. Its loader fills a ring with boxes of A and B, and each of
// its warpgroups computes the rows of one box. The loader runs ahead while they store their
// results.
//
// Macros: DOWN, ACROSS and ON_EACH_SM, a HalvesTiling; BFLOAT16, for the operands; A_TURNED and
// B_TURNED, if the operand is not dense along K; STORED and BIAS, the types of C and the bias; and
// those of matmul/epilogue.h.

#include "matmul/hopper/bands.cuh"
#include "matmul/hopper/epilogue.cuh"
#include "matmul/hopper/ring.cuh"
#include "matmul/hopper/row_scratch.cuh"

namespace stoker::hopper {

constexpr int tile_warps = 4 * DOWN;
constexpr HalvesTiling tiling{DOWN, ACROSS, ON_EACH_SM};
using Ring = RingOf<tiling.slots(), 1, tiling.slot_bytes(), tile_warps>;
using Scratch = RowScratchOf<box_side>;
using Result = OutputOf<STORED, BIAS>;
using TileSums = float[ACROSS * box_side / 2];

// Calls `work(top, left)` for each of this block's tiles.
template <typename Work>
__device__ __forceinline__ void for_each_tile(int m, int n, Work work) {
  const int rows = ceil_div(m, DOWN * box_side);
  const int columns = ceil_div(n, ACROSS * box_side);
#pragma unroll 1
  for (int tile = blockIdx.x; tile < rows * columns; tile += gridDim.x) {
    const uint2 cell = locate_in_bands(tile, rows, columns);
    work(cell.y * DOWN * box_side, cell.x * ACROSS * box_side);
  }
}

template <bool turned, int boxes>
__device__ void load_boxes(unsigned to, const TensorMap& map, int line, int k, unsigned barrier) {
#pragma unroll
  for (int box = 0; box < boxes; ++box, line += box_side) {
    copy_box(to + box * box_bytes, map, turned ? line : k, turned ? k : line, barrier);
  }
}

__device__ __forceinline__ void add_blocks(TileSums& sums, int k, Ring& ring, int group) {
  constexpr int a_step = A_TURNED ? step_depth * line_bytes : step_bytes;
  constexpr int b_step = B_TURNED ? step_depth * line_bytes : step_bytes;
  const auto start_step = [&](int slot, int step) {
    const Descriptor a(ring.address(slot) + group * box_bytes);
    const Descriptor b(ring.address(slot) + DOWN * box_bytes);
    start_product<BFLOAT16, A_TURNED, B_TURNED>(sums, a.at(step * a_step), b.at(step * b_step),
                                                true);
  };
  // One block's products stay in flight while the next are started.
  int previous = -1;
  int slot = ring.take();
#pragma unroll 1
  for (; k > block_depth; k -= block_depth) {
    begin_products();
#pragma unroll
    for (int step = 0; step < block_depth / step_depth; ++step) start_step(slot, step);
    commit_products();
    await_all_but_last_products();
    if (previous >= 0) ring.release(previous);
    previous = slot;
    slot = ring.take();
  }
  // The last block may be mostly zeros.
#pragma unroll 1
  for (int step = 0; step * step_depth < k; ++step) {
    begin_products();
    start_step(slot, step);
    commit_products();
  }
  await_products(sums);
  if (previous >= 0) ring.release(previous);
  ring.release(slot);
}

// Stores `count` rows from `first` on. `window` starts at this lane's column.
template <int count>
__device__ __forceinline__ void store_rows(Scratch rows, const Result::Window& window, int first) {
  Addends addends[2 * count];
  float sums[2 * count];
#pragma unroll
  for (int i = 0; i < 2 * count; ++i) {
    addends[i] = window.fetch(first + i / 2, 32 * (i % 2));
    sums[i] = rows.read((first + i / 2) % 8, i % 2);
  }
#pragma unroll
  for (int i = 0; i < 2 * count; ++i)
    window.store(first + i / 2, 32 * (i % 2), sums[i], addends[i]);
}

// A warp's sums, eight rows of a box at a time.
__device__ __forceinline__ void store_sums(const TileSums& sums, Scratch rows, const Result& result,
                                           int top, int left) {
  if (top >= result.rows) return;
  result.window(top, left + threadIdx.x % 32 * 2 * ACROSS).prefetch_bias();
#pragma unroll 1
  for (int box = 0; box < ACROSS && left < result.columns; ++box, left += box_side) {
    const Result::Window window = result.window(top, left + threadIdx.x % 32);
    const bool regular = __all_sync(~0u, window.is_regular_to(warp_rows - 1, box_side - 32));
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      // Only constants can index registers.
#pragma unroll
      for (int each = 0; each < ACROSS; ++each) {
        if (each == box) rows.fill(sums + each * (box_side / 2), half);
      }
      if (regular) {
        constexpr int batch = ACCUMULATES ? 2 : 4;
#pragma unroll
        for (int row = 0; row < 8; row += batch)
          store_rows<batch>(rows, window.as_regular(), 8 * half + row);
      } else {
#pragma unroll 1
        for (int row = 0; row < 8; row += 2) store_rows<2>(rows, window, 8 * half + row);
      }
    }
  }
}

}  // namespace stoker::hopper

// `a` and `b` are the memory that the maps name, which tells the queue what is read.
__global__ void __launch_bounds__(stoker::hopper::tiling.threads(), ON_EACH_SM)
    hopper_halves(const __grid_constant__ stoker::hopper::TensorMap a_map,
                  const __grid_constant__ stoker::hopper::TensorMap b_map, const void* a,
                  const void* b, int m, int n, int k, void* c, long long c_offset,
                  long long c_row_stride, const void* bias, stoker::hopper::Terms terms) {
  using namespace stoker::hopper;
  extern __shared__ __align__(1024) unsigned char ring_memory[];
  Ring ring(shared_address(ring_memory));
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
  if (threadIdx.x == 0) ring.initialise();
  __syncthreads();
  await_previous_kernel();

  if (warp == tile_warps) {
    if (threadIdx.x % 32 != 0) return;
    for_each_tile(m, n, [&](int top, int left) {
#pragma unroll 1
      for (int depth = 0; depth < k; depth += block_depth) {
        ring.load([&](unsigned to, unsigned barrier) {
          load_boxes<A_TURNED, DOWN>(to, a_map, top, depth, barrier);
          load_boxes<B_TURNED, ACROSS>(to + DOWN * box_bytes, b_map, left, depth, barrier);
        });
      }
    });
    return;
  }

  const Result result{static_cast<STORED*>(c) + c_offset, m,    n, c_row_stride,
                      static_cast<const BIAS*>(bias),     terms};
  constexpr int ring_bytes = tiling.ring_bytes();
  const Scratch rows(
      reinterpret_cast<float*>(ring_memory + ring_bytes + warp * halves_scratch_bytes));
  for_each_tile(m, n, [&](int top, int left) {
    TileSums sums = {};
    add_blocks(sums, k, ring, warp / 4);
    store_sums(sums, rows, result, top + warp * warp_rows, left);
  });
}
