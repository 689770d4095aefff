// Reads the caller's A or B, with any strides, into shared memory.
#pragma once

#include "matmul/hopper/ptx.cuh"

namespace stoker::hopper {

// A or B, seen as `lines` lines of `depth` values.
struct Operand {
  const float* data;
  Index lines;
  Index depth;
  Index line_stride;
  Index depth_stride;

  __device__ const float* at(Index line, Index k) const {
    return data + line * line_stride + k * depth_stride;
  }
  __device__ bool runs_along_depth() const { return llabs(depth_stride) <= llabs(line_stride); }
};

// Copies `lines` x `depth` values, placing (line, k) at line * line_pitch + k * depth_pitch.
template <int lines, int depth, int line_pitch, int depth_pitch, int threads>
class Staging {
 public:
  // Starts the copy from (line, k) onward. What lies outside the operand becomes zero.
  __device__ static void fetch(float* into, const Operand& operand, Index line, Index k) {
    // Neighbouring threads take neighbours in memory.
    if (operand.runs_along_depth()) {
      fetch_in_steps<threads / depth, 0>(into, operand, line, k, threadIdx.x / depth,
                                         threadIdx.x % depth);
    } else {
      fetch_in_steps<0, threads / lines>(into, operand, line, k, threadIdx.x % lines,
                                         threadIdx.x / lines);
    }
  }

 private:
  static_assert(threads % lines == 0 && threads % depth == 0);

  template <int line_step, int k_step>
  __device__ static void fetch_in_steps(float* into, const Operand& operand, Index first_line,
                                        Index first_k, int line, int k) {
    constexpr int copies = lines * depth / threads;
    constexpr int to_step = 4 * (line_step * line_pitch + k_step * depth_pitch);
    const unsigned to = shared_address(into + line * line_pitch + k * depth_pitch);
    const Index from_step = line_step * operand.line_stride + k_step * operand.depth_stride;
    const float* from = operand.at(first_line + line, first_k + k);
    const int lines_left = min(operand.lines - first_line, Index{lines});
    const int depth_left = min(operand.depth - first_k, Index{depth});

    if (lines_left == lines && depth_left == depth) {
#pragma unroll
      for (int i = 0; i < copies; ++i, from += from_step) copy_float(to + i * to_step, from, true);
      return;
    }
#pragma unroll
    for (int i = 0; i < copies; ++i, from += from_step) {
      copy_float(to + i * to_step, from,
                 line + i * line_step < lines_left && k + i * k_step < depth_left);
    }
  }
};

}  // namespace stoker::hopper
