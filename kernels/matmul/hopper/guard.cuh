// Whether a sum from the tensor cores can be trusted. docs/matmul-accuracy.md gives the argument.
#pragma once

namespace stoker::hopper {

// What the split learned about a row of A or a column of B.
struct alignas(8) Line {
  // The square root of the power of two that undoes the line's scaling. The product of two roots is
  // always a normal float, which the product of two whole factors is not.
  float root;
  // A scaled sum is trusted when it is at least as large as the floors of its row and column added.
  float floor;
};

// The result for a scaled sum, or NaN if the guard rejects it.
__device__ inline float guarded_result(float sum, Line row, Line column, float& rejected) {
  constexpr float largest_float = 0x1.fffffep127f;
  const float root = row.root * column.root;
  const float result = sum * root * root;
  const bool trusted = fabsf(sum) >= row.floor + column.floor && fabsf(result) <= largest_float;
  if (!trusted) rejected += 1;
  return trusted ? result : __int_as_float(0x7fffffff);
}

// The byte for a quarter of a patch with this many rejections. The repair finds single results as
// NaN in C, which an epilogue can also make, so with one it is told to recompute them all.
__device__ inline int repair_notice(int rejections) {
  constexpr int all = 255;
  return FINISHES && rejections > 0 ? all : min(rejections, all);
}

}  // namespace stoker::hopper
