#pragma once

// For kernels that take contiguous arrays, each as a pointer and the index of its first element.

#include <cstdint>

#include "ops/call.hpp"
#include "ops/kernels.hpp"
#include "ops/types.hpp"

namespace stoker::ops {

inline Buffer pointer(const Array& array) { return pointer_to(array.buffer()); }
inline std::int64_t start(const Array& array) { return start_index(array.buffer(), array.dtype()); }
inline std::int64_t as_long(std::size_t value) { return static_cast<std::int64_t>(value); }

/// `x` if it is contiguous, and otherwise a copy that later work on the queue can read.
Array dense(const Queue& queue, const Array& x);
/// dense(), with one axis.
Array flattened(const Queue& queue, const Array& x);

/// The sizes before, of, and after one axis.
struct AroundAxis {
  AroundAxis(const Shape& shape, std::size_t axis);
  std::size_t outer = 1;
  std::size_t length = 1;
  std::size_t inner = 1;
};

}  // namespace stoker::ops
