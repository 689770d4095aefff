// Second pass: multiplies the split operands on the tensor cores and guards each result.
//
// The grid is persistent. In each block one thread loads slices, and two warpgroups each compute 64
// rows of a tile of 128 x 256 or 128 x 128 results.
//
// The macro RUN_STEPS (1, 2 or 4) is the number of steps of 16 of K for which the tensor core's
// truncating adder sums the high products, before a rounded addition takes the sum into the total.
// The others are those of matmul/epilogue.h.

#include "matmul/hopper/epilogue.cuh"
#include "matmul/hopper/guard.cuh"
#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/ring.cuh"
#include "matmul/hopper/schedule.cuh"
#include "matmul/hopper/wgmma.cuh"

namespace stoker::hopper {

constexpr int run_bytes = RUN_STEPS * step_bytes;
constexpr int group_threads = 128;
constexpr int warp_rows = 16;

__device__ void load_tiles(const Schedule& schedule, Ring ring, const unsigned char* a_slices,
                           const unsigned char* b_slices) {
  const Index panel_bytes = Index{schedule.blocks} * slice_bytes;
  schedule.for_each_tile([&](Tile tile) {
    // In place of a panel past the end goes the last one, whose results are then not stored.
    const unsigned char* a = a_slices + min(tile.a_panel, schedule.a_panels - 1) * panel_bytes;
    const unsigned char* b = b_slices + tile.b_panel * panel_bytes;
#pragma unroll 1
    for (Index offset = 0; offset < panel_bytes; offset += slice_bytes) {
      ring.load_own(a + offset);
      ring.load_shared(b + offset);
      if (tile.wide) ring.load_shared(b + panel_bytes + offset);
    }
    ring.lend();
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

// Stores a warp's 16 x 128 results, which begin at (top, left), and returns how many were rejected.
// They pass through `scratch` eight rows at a time, so that each store is 32 neighbours in C
// whatever its alignment. Unless it `stores`, it only counts.
template <bool stores>
__device__ int guard_results(const Sums& sums, float* scratch, const Output& c, Index top,
                             Index left, const Line* a_lines, const Line* b_lines) {
  const int lane = threadIdx.x % 32;
  // Column 32 * run + i of a row. Reordering each run avoids bank conflicts both ways.
  const auto place = [&](int row, int run, int i) {
    return scratch + (i ^ row % 4 * 8) + row * patch_columns + run * 32;
  };
  const Line own_row = a_lines[top + lane % warp_rows];
  Line columns[4];
#pragma unroll
  for (int j = 0; j < 4; ++j) columns[j] = b_lines[left + 32 * j + lane];
  const Output::Window window = c.window(top, left + lane);

  float rejected = 0;  // The float pipe counts in half the instructions.
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    __syncwarp();
#pragma unroll
    for (int j = 0; j < 16; ++j) {
      *reinterpret_cast<float2*>(place(lane / 4, j / 4, j % 4 * 8 + lane % 4 * 2)) = {
          sums[4 * j + 2 * half], sums[4 * j + 2 * half + 1]};
    }
    __syncwarp();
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
          const float sum = guarded_result(*place(first + i, j, lane), row, columns[j], rejected);
          if (stores) window.store(down, 32 * j, sum, addends[i][j]);
        }
      }
    }
  }
  return __reduce_add_sync(~0u, static_cast<int>(rejected));
}

// Returns what the repair is told of this quarter of a patch. It finds single results as NaN in C,
// which an epilogue can also make, so with one it is told to recompute them all. With a beta it
// then needs the quarter as it was, so a rejection holds back every store.
__device__ int store_results(const Sums& sums, float* scratch, const Output& c, Index top,
                             Index left, const Line* a_lines, const Line* b_lines) {
  constexpr int all = 255;
  if (ACCUMULATES && guard_results<false>(sums, scratch, c, top, left, a_lines, b_lines) > 0)
    return all;
  const int count = guard_results<true>(sums, scratch, c, top, left, a_lines, b_lines);
  return FINISHES && count > 0 ? all : min(count, all);
}

__device__ void compute_tiles(const Schedule& schedule, Ring ring, int warp, const Line* a_lines,
                              const Line* b_lines, const Output& c, unsigned char* rejected) {
  const Turns turns(warp / 4);
  schedule.for_each_tile([&](Tile tile) {
    Sums totals[2] = {};
    if (tile.wide) {
      add_blocks<2>(totals, schedule.blocks, ring, warp / 4, turns);
    } else {
      add_blocks<1>(totals, schedule.blocks, ring, warp / 4, turns);
    }

    const int slot = ring.take();
    auto* scratch = static_cast<float*>(
        __cvta_shared_to_generic(ring.address(slot) + warp * (slice_bytes / math_warps)));
    const Index top = Index{tile.a_panel} * panel_lines + warp * warp_rows;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      if (tile.a_panel == schedule.a_panels || (i == 1 && !tile.wide)) break;
      const int b_panel = tile.b_panel + i;
      const int count =
          store_results(totals[i], scratch, c, top, Index{b_panel} * panel_lines, a_lines, b_lines);
      const Index patch = top / patch_rows * schedule.b_panels + b_panel;
      if (threadIdx.x % 32 == 0) rejected[4 * patch + warp % 4] = count;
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
                    const float* bias, stoker::hopper::Terms terms, unsigned char* rejected) {
  using namespace stoker::hopper;
  extern __shared__ __align__(1024) unsigned char ring_memory[];
  const Ring ring(shared_address(ring_memory));
  const Schedule schedule(m, n, k);
  // The shuffle tells the compiler that all lanes agree, so addresses stay in uniform registers.
  const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);

  if (threadIdx.x == 0) ring.initialise();
  cluster_arrive();
  cluster_wait();
  // The repair is not let in early: its blocks would crowd onto the first SMs to come free.
  await_previous_kernel();

  // The loader's warpgroup gives its registers to the other two.
  if (warp >= math_warps) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == math_warps * 32) load_tiles(schedule, ring, a_slices, b_slices);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    compute_tiles(schedule, ring, warp, reinterpret_cast<const Line*>(a_lines),
                  reinterpret_cast<const Line*>(b_lines),
                  Output{c + c_offset, m, n, c_row_stride, bias, terms}, rejected);
  }
}
