// A warp's 16 rows of sums pass through shared memory eight rows at a time, so that each store is
// 32 neighbours in C whatever its alignment.
#pragma once

#include "matmul/hopper/wgmma.cuh"

namespace stoker::hopper {

template <int columns>
class RowScratchOf {
 public:
  __device__ explicit RowScratchOf(float* memory) : memory_(memory), lane_(threadIdx.x % 32) {}

  // Takes the upper (0) or lower (1) eight rows.
  __device__ void fill(const float* sums, int half) const {
    __syncwarp();
#pragma unroll
    for (int j = 0; j < columns / 8; ++j) {
      *reinterpret_cast<float2*>(place(lane_ / 4, j / 4, j % 4 * 8 + lane_ % 4 * 2)) = {
          sums[4 * j + 2 * half], sums[4 * j + 2 * half + 1]};
    }
    __syncwarp();
  }

  // Each lane gets its own of the 32 columns from 32 * `run`.
  __device__ float read(int row, int run) const { return *place(row, run, lane_); }

 private:
  // Reordering each run avoids bank conflicts both ways.
  __device__ float* place(int row, int run, int i) const {
    return memory_ + (i ^ row % 4 * 8) + row * columns + run * 32;
  }

  float* memory_;
  int lane_;
};

}  // namespace stoker::hopper
