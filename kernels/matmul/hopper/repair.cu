// Third pass: recomputes from the caller's A and B the results that the guard rejected, which the
// second pass left in C as NaN. On ordinary data nearly every block returns at once.
//
// Macros: those of matmul/epilogue.h.

#include "matmul/hopper/epilogue.cuh"
#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/operand.cuh"

namespace stoker::hopper {

// Past this many results, recomputing the whole patch is quicker.
constexpr int most_single_repairs = 16;

struct Patch {
  Operand a;
  Operand b;
  Output c;
  Index top;
  Index left;
  unsigned quarters;  // A byte for each, which is 0 if the second pass finished it.
};

// By the whole block. It sums in float64, where the order of the terms cannot cause an overflow.
__device__ void repair_result(const Patch& patch, Index row, Index column) {
  __shared__ double warp_sums[repair_threads / 32];
  constexpr int batch = 16;
  double sum = 0;
  for (Index first = threadIdx.x; first < patch.a.depth; first += batch * repair_threads) {
    float a[batch];
    float b[batch];
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const Index k = first + i * repair_threads;
      a[i] = k < patch.a.depth ? *patch.a.at(row, k) : 0;
      b[i] = k < patch.a.depth ? *patch.b.at(column, k) : 0;
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) sum += double{a[i]} * b[i];
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < repair_threads / 32; ++warp) sum += warp_sums[warp];
    patch.c.window(row, column).store(0, 0, static_cast<float>(sum));
  }
  __syncthreads();
}

__device__ void repair_singly(const Patch& patch) {
  static_assert(repair_threads == patch_columns && patch_rows == 64);
  __shared__ int found;
  __shared__ int places[most_single_repairs];
  if (threadIdx.x == 0) found = 0;
  __syncthreads();

  // All loads first, so that they are in flight together.
  unsigned long long rows = 0;
  const Output::Window column = patch.c.window(patch.top, patch.left + threadIdx.x);
#pragma unroll
  for (int i = 0; i < patch_rows; ++i) {
    rows |= static_cast<unsigned long long>(column.was_rejected(i, 0)) << i;
  }
  for (; rows != 0; rows &= rows - 1) {
    places[atomicAdd(&found, 1)] = (__ffsll(rows) - 1) * patch_columns + threadIdx.x;
  }
  __syncthreads();
  for (int i = 0; i < found; ++i) {
    repair_result(patch, patch.top + places[i] / patch_columns,
                  patch.left + places[i] % patch_columns);
  }
}

// The threads of a block, which each compute `side` x `side` results.
constexpr int threads_down = 8;
constexpr int threads_across = repair_threads / threads_down;

// `stage_depth` of K for the rows or columns of `threads` threads.
template <int threads, int side>
struct alignas(16) Stage {
  static constexpr int lines = threads * side;
  static constexpr int pitch = lines + stage_padding;
  float values[stage_depth * pitch];

  // The threads take runs of four lines in turn.
  __device__ static int line(int t, int i) { return 4 * t + i % 4 + i / 4 * (4 * threads); }

  __device__ void fetch(const Operand& operand, Index first_line, Index k) {
    Staging<lines, stage_depth, 1, pitch, repair_threads>::fetch(values, operand, first_line, k);
  }
  __device__ void read(int k, int t, float (&into)[side]) const {
#pragma unroll
    for (int i = 0; i < side; i += 4) {
      *reinterpret_cast<float4*>(into + i) =
          *reinterpret_cast<const float4*>(values + k * pitch + line(t, i));
    }
  }
};

template <int side>
using RowStage = Stage<threads_down, side>;
template <int side>
using ColumnStage = Stage<threads_across, side>;
static_assert(stage_count * (sizeof(RowStage<8>) + sizeof(ColumnStage<8>)) == repair_shared_bytes);

template <int side>
__device__ void add_stage(float (&sums)[side][side], const RowStage<side>& rows,
                          const ColumnStage<side>& columns, int y, int x) {
#pragma unroll 16  // More would overflow the instruction cache.
  for (int k = 0; k < stage_depth; ++k) {
    alignas(16) float a[side];
    alignas(16) float b[side];
    rows.read(k, y, a);
    columns.read(k, x, b);
#pragma unroll
    for (int i = 0; i < side; ++i) {
#pragma unroll
      for (int turn = 0; turn < side; ++turn) {
        // Back and forth, so that each product reuses a register that the last one read.
        const int j = i % 2 == 0 ? turn : side - 1 - turn;
        sums[i][j] = fmaf(a[i], b[j], sums[i][j]);
      }
    }
  }
}

// Gives the first layer of threads the sums of both, and returns whether this thread is of it.
template <int side>
__device__ bool join_layers(float (&sums)[side][side], float* scratch) {
  if (blockDim.y == 1) return true;
  __syncthreads();
  scratch += threadIdx.x;
#pragma unroll
  for (int i = 0; i < side * side && threadIdx.y == 1; ++i) {
    scratch[i * repair_threads] = sums[i / side][i % side];
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < side * side; ++i) sums[i / side][i % side] += scratch[i * repair_threads];
  return threadIdx.y == 0;
}

// The plain float32 loop, in order of K. A block with two layers of threads gives each half of K. A
// `side` of 8 covers the patch, and one of 4 the piece whose corner is (top, left).
template <int side>
__device__ void recompute(const Patch& patch, Index top, Index left) {
  extern __shared__ float4 stages[];
  auto* rows = reinterpret_cast<RowStage<side>*>(stages + threadIdx.y * (repair_shared_bytes / 16));
  auto* columns = reinterpret_cast<ColumnStage<side>*>(rows + stage_count);
  // A warp is 4 threads high and 8 wide, the shape that reads the least shared memory.
  const int y = threadIdx.x / 64 * 4 + threadIdx.x % 32 / 8;
  const int x = threadIdx.x / 32 % 2 * 8 + threadIdx.x % 8;
  const int steps = ceil_div(patch.a.depth, stage_depth * blockDim.y);
  const int first_step = threadIdx.y * steps;

  float sums[side][side] = {};
#pragma unroll 1
  for (int step = 1 - stage_count; step < steps; ++step) {
    await_copies<stage_count - 2>();
    __syncthreads();
    const int ahead = step + stage_count - 1;
    if (ahead < steps) {
      rows[ahead % stage_count].fetch(patch.a, top, Index{first_step + ahead} * stage_depth);
      columns[ahead % stage_count].fetch(patch.b, left, Index{first_step + ahead} * stage_depth);
    }
    commit_copies();
    if (step >= 0) add_stage(sums, rows[step % stage_count], columns[step % stage_count], y, x);
  }
  if (!join_layers(sums, reinterpret_cast<float*>(stages))) return;
  const Output::Window c = patch.c.window(top, left);
#pragma unroll
  for (int i = 0; i < side; ++i) {
    const int down = RowStage<side>::line(y, i);
    const int quarter = (static_cast<int>(top - patch.top) + down) / (patch_rows / 4);
    // A finished quarter no longer has what beta multiplies.
    if (ACCUMULATES && (patch.quarters >> 8 * quarter & 255) == 0) continue;
#pragma unroll
    for (int j = 0; j < side; ++j) {
      const int right = ColumnStage<side>::line(x, j);
      c.store(down, right, sums[i][j], c.fetch(down, right));
    }
  }
}

__device__ void recompute_piece(const Patch& patch, int piece) {
  static_assert(patch_pieces == 4);
  const Index top = patch.top + piece / 2 * (patch_rows / 2);
  const Index left = patch.left + piece % 2 * (patch_columns / 2);
  if (top < patch.c.rows && left < patch.c.columns) recompute<4>(patch, top, left);
}

}  // namespace stoker::hopper

// The patches of C are numbered row by row. The first `uncut` have a block each, and the rest have
// one for each of their pieces.
__global__ void __launch_bounds__(2 * stoker::hopper::repair_threads, 2)
    hopper_repair(const float* a, long long a_offset, long long a_row_stride,
                  long long a_column_stride, const float* b, long long b_offset,
                  long long b_row_stride, long long b_column_stride, long long m, long long n,
                  long long k, float* c, long long c_offset, long long c_row_stride,
                  const float* bias, stoker::hopper::Terms terms, const unsigned char* rejected,
                  unsigned uncut) {
  using namespace stoker::hopper;
  await_previous_kernel();
  const bool cut = blockIdx.x >= uncut;
  const unsigned number = cut ? uncut + (blockIdx.x - uncut) / patch_pieces : blockIdx.x;
  const int piece = cut ? (blockIdx.x - uncut) % patch_pieces : 0;
  const unsigned quarters = reinterpret_cast<const unsigned*>(rejected)[number];
  if (quarters == 0) return;
  const int count = __dp4a(quarters, 0x01010101u, 0u);

  const unsigned across = ceil_div(n, patch_columns);
  const Patch patch = {{a + a_offset, m, k, a_row_stride, a_column_stride},
                       {b + b_offset, n, k, b_column_stride, b_row_stride},
                       {c + c_offset, m, n, c_row_stride, bias, terms},
                       Index{number / across} * patch_rows,
                       Index{number % across} * patch_columns,
                       quarters};
  if (!FINISHES && count <= most_single_repairs) {
    if (piece == 0 && threadIdx.y == 0) repair_singly(patch);
  } else if (cut) {
    recompute_piece(patch, piece);
  } else {
    recompute<8>(patch, patch.top, patch.left);
  }
}
