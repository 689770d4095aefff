// Second pass: multiplies the split operands on the tensor cores and guards each result.
//
// The grid is persistent. In each block one thread loads slices, and two warpgroups each compute 64
// rows of a tile of 128 x 256 or 128 x 128 results.
//
// The macro RUN_STEPS (1, 2 or 4) is the number of steps of 16 of K for which the tensor core's
// truncating adder sums the high products, before a rounded addition takes the sum into the total.
// With IN_PARTS, tiles are too few to fill the device, so each takes a part of K and leaves its
// sums for join.cu. The others are those of matmul/epilogue.h.

#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/results.cuh"
#include "matmul/hopper/ring.cuh"
#include "matmul/hopper/schedule.cuh"
#include "matmul/hopper/wgmma.cuh"

namespace stoker::hopper {

using Ring = RingOf<ring_slots, pair_blocks>;

constexpr int run_bytes = RUN_STEPS * step_bytes;
constexpr int group_threads = 128;

__device__ void load_tiles(const Schedule& schedule, Ring ring, const unsigned char* a_slices,
                           const unsigned char* b_slices) {
  const Index panel_bytes = Index{schedule.blocks} * slice_bytes;
  schedule.for_each_tile([&](Tile tile) {
    // In place of a panel past the end goes the last one, whose results are then not stored.
    const unsigned char* a = a_slices + min(tile.a_panel, schedule.a_panels - 1) * panel_bytes;
    const unsigned char* b = b_slices + tile.b_panel * panel_bytes;
#pragma unroll 1
    for (int block = tile.first_block; block < tile.end_block; ++block) {
      const Index offset = Index{block} * slice_bytes;
      ring.load_own(a + offset);
      ring.load_shared(b + offset);
      if (tile.wide) ring.load_shared(b + panel_bytes + offset);
    }
    if (!IN_PARTS) ring.lend();
  });
  ring.drain();
}

// The two warpgroups take turns on the tensor cores, so that one adds while the other multiplies.
class Turns {
 public:
  __device__ explicit Turns(int group) : group_(group) {
    if (group == 1) pass();
  }
  __device__ void await() const { named_wait<2 * group_threads>(1 + group_); }
  __device__ void pass() const { named_arrive<2 * group_threads>(2 - group_); }

 private:
  int group_;
};

// Takes a turn on the tensor cores for the products that `start` starts, and waits for them.
template <typename Start>
__device__ void run_products(Sums& sums, Turns turns, Start start) {
  turns.await();
  begin_products();
  start();
  commit_products();
  turns.pass();
  await_products(sums);
}

// Adds the product of `a` and the ring's next slice. `on_read` runs as soon as both have been read.
template <typename OnRead>
__device__ void add_slice(Sums& totals, Descriptor a, Ring& ring, Turns turns, OnRead on_read) {
  const int slot = ring.take();
  const Descriptor b(ring.address(slot));

  // The products with a low piece go first, while the sum is too small to cut them short.
  Sums sums;
  run_products(sums, turns, [&] {
#pragma unroll
    for (int at = 0; at < line_bytes; at += step_bytes) {
      start_product(sums, a.at(plane_bytes + at), b.at(at), at > 0);
      start_product(sums, a.at(at), b.at(plane_bytes + at), true);
    }
  });
#pragma unroll
  for (float& sum : sums) sum *= 1 / low_scale;

#pragma unroll
  for (int run = 0; run < line_bytes; run += run_bytes) {
    run_products(sums, turns, [&] {
#pragma unroll
      for (int at = run; at < run + run_bytes; at += step_bytes) {
        const bool starts_afresh = at == run && run > 0;
        start_product(sums, a.at(at), b.at(at), !starts_afresh);
      }
    });
    if (run + run_bytes == line_bytes) {
      ring.release(slot);
      on_read();
    }
#pragma unroll
    for (int i = 0; i < 64; ++i) totals[i] += sums[i];
  }
}

template <int panels>
__device__ void add_blocks(Sums (&totals)[2], int blocks, Ring& ring, int group, Turns turns) {
#pragma unroll 1
  for (int block = 0; block < blocks; ++block) {
    const int slot = ring.take();
    const Descriptor a(ring.address(slot) + group * patch_rows * line_bytes);
#pragma unroll
    for (int panel = 0; panel < panels; ++panel) {
      add_slice(totals[panel], a, ring, turns, [&] {
        if (panel == panels - 1) ring.release(slot);
      });
    }
  }
}

__device__ void compute_tiles(const Schedule& schedule, Ring ring, int warp, const Line* a_lines,
                              const Line* b_lines, const Output& c, unsigned char* rejected,
                              float4* partials) {
  const Turns turns(warp / 4);
  schedule.for_each_tile([&](Tile tile) {
    Sums totals[2] = {};
    if (tile.wide) {
      add_blocks<2>(totals, tile.end_block - tile.first_block, ring, warp / 4, turns);
    } else {
      add_blocks<1>(totals, tile.end_block - tile.first_block, ring, warp / 4, turns);
    }
    const Index top = Index{tile.a_panel} * panel_lines + warp * warp_rows;
    const Index quarter = 4 * (top / patch_rows * schedule.b_panels + tile.b_panel) + warp % 4;
    if (IN_PARTS) {
      if (top >= c.rows) return;
      float4* const to =
          partials + (quarter * schedule.parts + tile.part) * quarter_fours + threadIdx.x % 32;
      const Sums& sums = totals[0];
#pragma unroll
      for (int i = 0; i < 64; i += 4) to[8 * i] = {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]};
      return;
    }

    const int slot = ring.take();
    auto* scratch = static_cast<float*>(
        __cvta_shared_to_generic(ring.address(slot) + warp * (slice_bytes / math_warps)));
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      if (top / patch_rows * patch_rows >= c.rows || (i == 1 && !tile.wide)) break;
      const int b_panel = tile.b_panel + i;
      const int count =
          store_results(totals[i], scratch, c, top, Index{b_panel} * panel_lines, a_lines, b_lines);
      if (threadIdx.x % 32 == 0) rejected[quarter + 4 * i] = count;
    }
    fence_before_bulk_copies();
    __syncwarp();
    ring.release(slot);
  });
}

}  // namespace stoker::hopper

// Clusters of two blocks, no more than fit on the device at once.
__global__ void __launch_bounds__(stoker::hopper::multiply_threads, 1)
    hopper_multiply(const unsigned char* a_slices, const float* a_lines,
                    const unsigned char* b_slices, const float* b_lines, long long m, long long n,
                    long long k, float* c, long long c_offset, long long c_row_stride,
                    const float* bias, stoker::hopper::Terms terms, unsigned char* rejected,
                    int parts, float* partials) {
  using namespace stoker::hopper;
  extern __shared__ __align__(1024) unsigned char ring_memory[];
  const Ring ring(shared_address(ring_memory));
  const Schedule schedule(m, n, k, IN_PARTS ? parts : 1);
  // The shuffle tells the compiler that all lanes agree, so addresses stay in uniform registers.
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);

  if (threadIdx.x == 0) ring.initialise();
  cluster_arrive();
  cluster_wait();
  // The repair is not let in early: its blocks would crowd onto the first SMs to come free.
  await_previous_kernel();
  if (IN_PARTS) allow_next_kernel();

  // The loader's warpgroup gives its registers to the other two.
  if (warp >= math_warps) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == math_warps * 32) load_tiles(schedule, ring, a_slices, b_slices);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    compute_tiles(schedule, ring, warp, reinterpret_cast<const Line*>(a_lines),
                  reinterpret_cast<const Line*>(b_lines),
                  Output{c + c_offset, m, n, c_row_stride, bias, terms}, rejected,
                  reinterpret_cast<float4*>(partials));
  }
}
