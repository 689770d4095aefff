// The warpgroup product of 64 x 16 by 16 x N 16-bit floats, for N a multiple of 64, summed in
// float32.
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
#define STOKER_RUN(i) STOKER_SUMS_16(i), STOKER_SUMS_16(i + 16)
#define STOKER_SUMS_32 STOKER_RUN(0)
#define STOKER_SUMS_64 STOKER_SUMS_32, STOKER_RUN(32)
#define STOKER_SUMS_96 STOKER_SUMS_64, STOKER_RUN(64)
#define STOKER_SUMS_128 STOKER_SUMS_96, STOKER_RUN(96)
#define STOKER_TEN(i)                                                                      \
  ", %" #i "0, %" #i "1, %" #i "2, %" #i "3, %" #i "4, %" #i "5, %" #i "6, %" #i "7, %" #i \
  "8, %" #i "9"
#define STOKER_NAMES_30 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9" STOKER_TEN(1) STOKER_TEN(2)
#define STOKER_NAMES_60 STOKER_NAMES_30 STOKER_TEN(3) STOKER_TEN(4) STOKER_TEN(5)
#define STOKER_NAMES_90 STOKER_NAMES_60 STOKER_TEN(6) STOKER_TEN(7) STOKER_TEN(8)
#define STOKER_NAMES_32 STOKER_NAMES_30 ", %30, %31"
#define STOKER_NAMES_64 STOKER_NAMES_60 ", %60, %61, %62, %63"
#define STOKER_NAMES_96 STOKER_NAMES_90 ", %90, %91, %92, %93, %94, %95"
#define STOKER_NAMES_128                       \
  STOKER_NAMES_90 STOKER_TEN(9) STOKER_TEN(10) \
      STOKER_TEN(11) ", %120, %121, %122, %123, %124, %125, %126, %127"
// `keep` and `inputs` are the operands that follow the sums, by their numbers.
#define STOKER_WGMMA(types, columns, count, keep, inputs)                    \
  asm volatile("{ .reg .pred keep; setp.ne.b32 keep, " keep                  \
               ", 0;\n"                                                      \
               "wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32." types \
               " {" STOKER_NAMES_##count "}, " inputs "; }"                  \
               : STOKER_SUMS_##count                                         \
               : "l"(a), "l"(b), "r"(int{accumulate}), "n"(int{a_turned}), "n"(int{b_turned}))
#define STOKER_ANY_WGMMA(types)                                                  \
  if constexpr (count == 32) {                                                   \
    STOKER_WGMMA(types, 64, 32, "%34", "%32, %33, keep, 1, 1, %35, %36");        \
  } else if constexpr (count == 64) {                                            \
    STOKER_WGMMA(types, 128, 64, "%66", "%64, %65, keep, 1, 1, %67, %68");       \
  } else if constexpr (count == 96) {                                            \
    STOKER_WGMMA(types, 192, 96, "%98", "%96, %97, keep, 1, 1, %99, %100");      \
  } else {                                                                       \
    STOKER_WGMMA(types, 256, 128, "%130", "%128, %129, keep, 1, 1, %131, %132"); \
  }

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

// Starts sums = a * b + (accumulate ? sums : 0).
template <bool bfloat16 = false, bool a_turned = false, bool b_turned = false, int count>
__device__ inline void start_product(float (&sums)[count], unsigned long long a,
                                     unsigned long long b, bool accumulate) {
  if constexpr (bfloat16) {
    STOKER_ANY_WGMMA("bf16.bf16")
  } else {
    STOKER_ANY_WGMMA("f16.f16")
  }
}

__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Naming the sums keeps the compiler from reading them early.
template <int count>
__device__ inline void await_products(float (&sums)[count]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : STOKER_SUMS_32::"memory");
#pragma unroll
  for (int i = 32; i < count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

// Those of the last commit may go on.
__device__ inline void await_all_but_last_products() {
  asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

}  // namespace stoker::hopper
