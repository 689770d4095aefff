// The warpgroup product of 64 x 16 by 16 x 128 16-bit floats, summed in float32.
#pragma once

#include "matmul/hopper/layout.hpp"

namespace stoker::hopper {

constexpr int step_bytes = 2 * step_depth;
constexpr int line_bytes = 2 * block_depth;

// A thread's share of a 64 x 128 patch. In warp w, lane l holds at 4 * j + 2 * i + e the sum for
// row 16 * w + l / 4 + 8 * i and column 8 * j + 2 * (l % 4) + e.
using Sums = float[64];

// Names runs of 128 bytes in shared memory, swizzled in groups of eight. Each is 64 of K of one
// line or, in a "turned" operand, one K of 64 lines. The next 64 lines are then a box further on.
class Descriptor {
 public:
  __device__ explicit Descriptor(unsigned address) : start_((address & 0x3ffff) >> 4) {}

  __device__ unsigned long long at(int byte_offset) const {
    constexpr unsigned long long group_stride = 8 * line_bytes >> 4;
    constexpr unsigned long long swizzle_128_bytes = 1;
    constexpr unsigned long long box_stride = box_bytes >> 4;
    return swizzle_128_bytes << 62 | group_stride << 32 | box_stride << 16 |
           (start_ + (byte_offset >> 4));
  }

 private:
  unsigned start_;
};

#define STOKER_SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define STOKER_SUMS_16(i) \
  STOKER_SUMS_4(i), STOKER_SUMS_4(i + 4), STOKER_SUMS_4(i + 8), STOKER_SUMS_4(i + 12)
#define STOKER_SUMS STOKER_SUMS_16(0), STOKER_SUMS_16(16), STOKER_SUMS_16(32), STOKER_SUMS_16(48)
#define STOKER_WGMMA(types)                                                               \
  asm volatile(                                                                           \
      "{ .reg .pred keep; setp.ne.b32 keep, %66, 0;\n"                                    \
      "wgmma.mma_async.sync.aligned.m64n128k16.f32." types                                \
      " "                                                                                 \
      "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "           \
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "  \
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "  \
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, " \
      "%64, %65, keep, 1, 1, %67, %68; }"                                                 \
      : STOKER_SUMS                                                                       \
      : "l"(a), "l"(b), "r"(int{accumulate}), "n"(int{a_turned}), "n"(int{b_turned}))

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

// Starts sums = a * b + (accumulate ? sums : 0).
template <bool bfloat16 = false, bool a_turned = false, bool b_turned = false>
__device__ inline void start_product(Sums& sums, unsigned long long a, unsigned long long b,
                                     bool accumulate) {
  if constexpr (bfloat16) {
    STOKER_WGMMA("bf16.bf16");
  } else {
    STOKER_WGMMA("f16.f16");
  }
}

__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Naming the sums keeps the compiler from reading them early.
__device__ inline void await_products(Sums& sums) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : STOKER_SUMS::"memory");
}

#undef STOKER_WGMMA
#undef STOKER_SUMS
#undef STOKER_SUMS_16
#undef STOKER_SUMS_4

}  // namespace stoker::hopper
