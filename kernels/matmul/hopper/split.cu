// First pass: scales each line of A and B by a power of two, splits its values into two float16
// pieces, and records how far the pieces can be trusted. docs/matmul-accuracy.md derives the
// limits.
//
// The scale needs the line's largest value, so the data is visited twice. A cluster keeps a strip
// of lines in its shared memory between the visits, and reads again only what did not fit.

#include "matmul/hopper/guard.cuh"
#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/mailbox.cuh"
#include "matmul/hopper/operand.cuh"

namespace stoker::hopper {

// A warp takes one line, which has eight 16-byte chunks in each plane, and each lane makes a chunk.
constexpr int line_chunks = 8;
constexpr int chunk_values = block_depth / line_chunks;
constexpr unsigned infinity_bits = 0x7f800000;

struct Chunk {
  float values[chunk_values];
};

// This block's share of a strip, which passes through shared memory a slab at a time.
class Share {
 public:
  __device__ Share(const Operand& operand, Index first_line, float* slab, int slab_blocks)
      : operand_(operand), first_line_(first_line), slab_(slab), slab_blocks_(slab_blocks) {
    const int blocks = ceil_div(operand.depth, block_depth);
    const int share = ceil_div(blocks, cluster_size());
    begin_ = min(cluster_rank() * share, blocks);
    end_ = min(begin_ + share, blocks);
  }

  // Calls visit(block, chunk) for each of this thread's chunks.
  template <typename Visit>
  __device__ void read(Visit visit) {
    for (int first = begin_; first < end_; first += slab_blocks_) {
      load(first);
      visit_slab(first, visit);
    }
  }

  // Goes backwards: the last slab is still here, and the one before is the likeliest to be in L2.
  template <typename Visit>
  __device__ void read_again(Visit visit) {
    for (int slab = ceil_div(end_ - begin_, slab_blocks_) - 1; slab >= 0; --slab) {
      const int first = begin_ + slab * slab_blocks_;
      if (first + slab_blocks_ < end_) load(first);
      visit_slab(first, visit);
    }
  }

 private:
  __device__ int blocks_from(int first) const { return min(slab_blocks_, end_ - first); }

  __device__ void load(int first) {
    __syncthreads();
    for (int i = 0; i < blocks_from(first); ++i) {
      Staging<strip_lines, block_depth, slab_line_pitch, 1, split_threads>::fetch(
          slab_ + i * slab_block_pitch, operand_, first_line_, Index{first + i} * block_depth);
    }
    commit_copies();
    await_copies<0>();
    __syncthreads();
  }

  // A chunk is two runs of four values, which avoids bank conflicts. That reorders K within a
  // block, but alike in A and B.
  template <typename Visit>
  __device__ void visit_slab(int first, Visit visit) const {
    const float* values =
        slab_ + threadIdx.x / 32 * slab_line_pitch + threadIdx.x % line_chunks * 4;
    for (int i = threadIdx.x % 32 / line_chunks; i < blocks_from(first); i += 32 / line_chunks) {
      Chunk chunk;
#pragma unroll
      for (int j = 0; j < chunk_values; ++j) {
        chunk.values[j] = values[i * slab_block_pitch + j % 4 + j / 4 * (block_depth / 2)];
      }
      visit(first + i, chunk);
    }
  }

  Operand operand_;
  Index first_line_;
  float* slab_;
  int slab_blocks_;
  int begin_;
  int end_;
};

struct Tally {
  unsigned nonzero;
  unsigned tiny;  // Not zero, but so small after scaling that underflow may have taken bits.

  __device__ void count(float value, float scaled) {
    if (value == 0) return;
    ++nonzero;
    if (fabsf(scaled) < 0x1p-13f) ++tiny;
  }
  __device__ Tally across_warp() const {
    return {__reduce_add_sync(~0u, nonzero), __reduce_add_sync(~0u, tiny)};
  }
};

__device__ float power_of_two(int exponent) { return __int_as_float((exponent + 127) << 23); }

// The even exponent that brings the largest magnitude closest to 65504, float16's largest, without
// passing it. At the cap of 126 the least subnormal already lands on float16's grid.
__device__ int scale_exponent(unsigned peak_bits) {
  constexpr unsigned float16_ulp = 1 << 13;
  const int exponent = static_cast<int>((min(peak_bits, infinity_bits) + float16_ulp) >> 23) - 127;
  return min((15 - exponent) & ~1, 126);
}

__device__ void split_chunk(const Chunk& chunk, float scale, unsigned char* to, Tally& tally) {
  unsigned high[chunk_values / 2];
  unsigned low[chunk_values / 2];
#pragma unroll
  for (int i = 0; i < chunk_values / 2; ++i) {
    const float2 values = {chunk.values[2 * i], chunk.values[2 * i + 1]};
    const float2 scaled = {values.x * scale, values.y * scale};
    high[i] = round_to_halves(scaled);
    const float2 rest = subtract_halves(scaled, high[i]);
    low[i] = round_to_halves({rest.x * low_scale, rest.y * low_scale});
    tally.count(values.x, scaled.x);
    tally.count(values.y, scaled.y);
  }
  *reinterpret_cast<uint4*>(to) = {high[0], high[1], high[2], high[3]};
  *reinterpret_cast<uint4*>(to + plane_bytes) = {low[0], low[1], low[2], low[3]};
}

__device__ float trust_floor(unsigned peak_bits, Tally tally, Index depth) {
  const float infinity = __uint_as_float(infinity_bits);
  // Rejects all: added to any other floor this gives infinity or NaN.
  if (peak_bits >= infinity_bits) return infinity;
  // Zeros give an exact zero with any finite line.
  if (tally.nonzero == 0) return -infinity;
  // A one-hot line must copy all 24 bits of the other operand. No sum reaches this floor.
  if (tally.nonzero == 1) return 0x1p100f;
  // A tiny value costs at most 2^-34 times the value that it meets, which is below 2^16.
  const float loss = tally.tiny * 0x1p-34f * 0x1p16f;
  return loss / (underflow_share * sqrtf(depth) * 0x1p-24f);
}

// Splits this warp's line, which is line `line` of the workspace.
__device__ void split_line(Share& share, Index depth, Index line, unsigned char* slices,
                           Line* lines) {
  __shared__ Mailbox<strip_lines, largest_split_cluster> peaks, tallies;
  if (threadIdx.x == 0) {
    peaks.open();
    tallies.open();
  }
  cluster_arrive();

  unsigned peak = 0;  // As bits, where NaN and infinity compare highest.
  share.read([&](int, const Chunk& chunk) {
    for (const float value : chunk.values) peak = max(peak, __float_as_uint(value) & 0x7fffffff);
  });
  cluster_wait();
  peaks.send({__reduce_max_sync(~0u, peak), 0}, cluster_size());
  peak = __reduce_max_sync(~0u, peaks.receive().x);
  const int exponent = scale_exponent(peak);

  const int swizzled_chunk = (threadIdx.x ^ line) % line_chunks;
  unsigned char* to = slices + line / panel_lines * ceil_div(depth, block_depth) * slice_bytes +
                      (line % panel_lines * line_chunks + swizzled_chunk) * 16;
  Tally tally{};
  share.read_again([&](Index block, const Chunk& chunk) {
    split_chunk(chunk, power_of_two(exponent), to + block * slice_bytes, tally);
  });
  tally = tally.across_warp();
  tallies.send({tally.nonzero, tally.tiny}, 1);
  if (cluster_rank() == 0) {
    const uint2 part = tallies.receive();
    const float floor = trust_floor(peak, Tally{part.x, part.y}.across_warp(), depth);
    if (threadIdx.x % 32 == 0) lines[line] = {power_of_two(-exponent / 2), floor};
  }
  // No block exits while a message is on its way.
  cluster_arrive();
  cluster_wait();
}

}  // namespace stoker::hopper

// One cluster for each strip of A's panels and then of B's, with shared memory for `slab_blocks`.
__global__ void __launch_bounds__(stoker::hopper::split_threads, 5)
    hopper_split(const float* a, long long a_offset, long long a_row_stride,
                 long long a_column_stride, const float* b, long long b_offset,
                 long long b_row_stride, long long b_column_stride, long long m, long long n,
                 long long k, int slab_blocks, unsigned char* slices, float* lines) {
  using namespace stoker::hopper;
  allow_next_kernel();
  const Index line = Index{blockIdx.x / cluster_size()} * strip_lines;
  const Index a_lines = ceil_div(m, panel_lines) * panel_lines;
  const bool in_a = line < a_lines;
  const Operand operand = in_a ? Operand{a + a_offset, m, k, a_row_stride, a_column_stride}
                               : Operand{b + b_offset, n, k, b_column_stride, b_row_stride};
  extern __shared__ float slab[];
  Share share(operand, in_a ? line : line - a_lines, slab, slab_blocks);
  split_line(share, k, line + threadIdx.x / 32, slices, reinterpret_cast<Line*>(lines));
}
