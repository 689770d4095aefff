// From a finished sum to a value in C: the guard, the scales and the store.
// docs/matmul-accuracy.md gives the argument.
#pragma once

#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/ptx.cuh"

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

// The caller's C.
struct Output {
  // The part of C below and to the right of a corner, as far as a patch reaches. Every result of
  // every kernel is stored through one.
  class Window {
   public:
    __device__ Window(const Output& c, Index top, Index left)
        : corner_(c.data + top * c.row_stride + left),
          row_stride_(c.row_stride),
          rows_(min(c.rows - top, Index{patch_rows})),
          columns_(min(c.columns - left, Index{patch_columns})) {}

    __device__ void store(int down, int right, float result) const {
      if (holds(down, right)) corner_[down * row_stride_ + right] = result;
    }
    __device__ bool was_rejected(int down, int right) const {
      return isnan(holds(down, right) ? corner_[down * row_stride_ + right] : 0.0f);
    }

   private:
    __device__ bool holds(int down, int right) const { return down < rows_ && right < columns_; }

    float* corner_;
    Index row_stride_;
    int rows_;
    int columns_;
  };

  float* data;
  Index rows;
  Index columns;
  Index row_stride;

  __device__ Window window(Index top, Index left) const { return {*this, top, left}; }
};

}  // namespace stoker::hopper
