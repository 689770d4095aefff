// From a finished sum to a value in C.
#pragma once

#include "matmul/hopper/erfc.cuh"
#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/ptx.cuh"

namespace stoker::hopper {

#define INLINE __device__ inline
#define WIDTH 1
using real = float;
using vector = float;
#include "matmul/epilogue.h"

// What the epilogue reads for one result. Fetching these apart lets many loads be in flight.
struct Addends {
  float old;
  float bias;
};

// The caller's C and bias.
template <typename Stored, typename Bias>
struct OutputOf {
  // The part of C below and to the right of a corner, as far as a patch reaches. Every result of
  // every kernel is stored through one.
  class Window {
   public:
    __device__ Window(const OutputOf& c, Index top, Index left)
        : corner_(c.data + top * c.row_stride + left),
          bias_(c.bias + c.terms.bias_offset + top * c.terms.bias_row_stride +
                left * c.terms.bias_column_stride),
          terms_(c.terms),
          row_stride_(c.row_stride),
          rows_(min(c.rows - top, Index{patch_rows})),
          columns_(min(c.columns - left, Index{patch_columns})) {}

    __device__ Addends fetch(int down, int right) const {
      const Index bias_index = down * terms_.bias_row_stride + right * terms_.bias_column_stride;
      return {ACCUMULATES && holds(down, right) ? float{corner_[down * row_stride_ + right]} : 0.0f,
              BIASED && holds(down, right) ? float{bias_[bias_index]} : 0.0f};
    }
    __device__ void store(int down, int right, float sum, Addends addends = {}) const {
      const float result = epilogue(sum, addends.old, addends.bias, terms_.alpha, terms_.beta);
      if (holds(down, right)) corner_[down * row_stride_ + right] = result;
    }
    __device__ void prefetch_bias() const {
      if (BIASED && holds(0, 0)) asm volatile("prefetch.global.L1 [%0];" ::"l"(bias_));
    }
    __device__ bool was_rejected(int down, int right) const {
      return isnan(holds(down, right) ? corner_[down * row_stride_ + right] : 0.0f);
    }

    // Whether it holds this place, and all rows have the same bias.
    __device__ bool is_regular_to(int down, int right) const {
      return holds(down, right) && terms_.bias_row_stride == 0;
    }
    // For use no further than such a place. The compiler then drops most of the work on addresses.
    __device__ Window as_regular() const {
      Window regular = *this;
      regular.rows_ = patch_rows;
      regular.columns_ = patch_columns;
      regular.terms_.bias_row_stride = 0;
      return regular;
    }

   private:
    __device__ bool holds(int down, int right) const { return down < rows_ && right < columns_; }

    Stored* corner_;
    const Bias* bias_;
    Terms terms_;
    Index row_stride_;
    int rows_;
    int columns_;
  };

  Stored* data;
  Index rows;
  Index columns;
  Index row_stride;
  const Bias* bias;
  Terms terms;

  __device__ Window window(Index top, Index left) const { return {*this, top, left}; }
};

using Output = OutputOf<float, float>;

}  // namespace stoker::hopper
