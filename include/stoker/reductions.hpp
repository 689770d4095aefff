#pragma once

// Reductions over `options.axis`, which may name several axes, or else over all. With
// `options.keepdims` those stay, with size 1. Types, NaN and empty arrays follow NumPy, and a
// device gives the same bits on every run. Each queues its work and returns, and can be captured.
//
// Each can also end an Expr, whose values are then reduced as they are computed:
//   fuse([](auto x, auto y) { return sum(x * y, {.axis = 0}); })

#include "stoker/expr.hpp"

/// Each reduction's name, and the attributes that it takes.
#define STOKER_REDUCTIONS(ROW)            \
  ROW(sum, "axis keepdims dtype")         \
  ROW(prod, "axis keepdims dtype")        \
  ROW(mean, "axis keepdims dtype")        \
  ROW(var, "axis keepdims dtype ddof")    \
  ROW(stddev, "axis keepdims dtype ddof") \
  ROW(min, "axis keepdims")               \
  ROW(max, "axis keepdims")               \
  ROW(argmin, "axis keepdims")            \
  ROW(argmax, "axis keepdims")            \
  ROW(any, "axis keepdims")               \
  ROW(all, "axis keepdims")               \
  ROW(count_nonzero, "axis keepdims")

namespace stoker {

#pragma GCC visibility push(default)

// stddev is NumPy's `std`, which is also its name in the table. Over several axes, argmin and
// argmax count in C order among those axes.
#define STOKER_REDUCTION(name, attributes)                 \
  Array name(const Array& x, const Options& options = {}); \
  Expr name(const Expr& x, const Options& options = {});
STOKER_REDUCTIONS(STOKER_REDUCTION)
#undef STOKER_REDUCTION

/// NumPy's `value in x`, as an array of shape (). It stops soon after it finds one.
Array contains(const Array& x, const Operand& value, const Options& options = {});

/// `exp(x - max(x)) / sum(exp(x - max(x)))` along an axis, by default the last. A row that holds
/// NaN or +inf, or only -inf, gives NaN.
Array softmax(const Array& x, const Options& options = {});
/// Its logarithm, which stays finite where softmax underflows.
Array log_softmax(const Array& x, const Options& options = {});

}  // namespace stoker

#pragma GCC visibility pop
