#pragma once

// For kernels that take contiguous arrays, each as a pointer and the index of its first element.

#include <cstdint>

#include "ops/call.hpp"
#include "ops/kernels.hpp"

namespace stoker::ops {

inline Buffer pointer(const Array& array) { return pointer_to(array.buffer()); }
inline std::int64_t start(const Array& array) { return start_index(array.buffer(), array.dtype()); }
inline std::int64_t as_long(std::size_t value) { return static_cast<std::int64_t>(value); }

/// The type in which kernels move elements without looking at them.
inline DType bits_type(DType type) { return integer_dtype(size_of(type), false); }

/// `x` if it is contiguous, and otherwise a copy that later work on the queue can read.
Array dense(const Queue& queue, const Array& x);
/// dense(), with one axis.
Array flattened(const Queue& queue, const Array& x);

/// At least this many work items, in groups that suit the device.
Launch items_launch(const Device& device, const Kernel& kernel, std::size_t items);

/// The sizes before, of, and after one axis.
struct AroundAxis {
  AroundAxis(const Shape& shape, std::size_t axis);
  std::size_t outer = 1;
  std::size_t length = 1;
  std::size_t inner = 1;
};

/// cumsum for contiguous arrays that are not empty, and may be the same. It ends with a barrier.
void running_sums(const Queue& queue, const Array& x, const Array& y, std::size_t axis);

}  // namespace stoker::ops
