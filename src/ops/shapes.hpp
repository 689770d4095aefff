#pragma once

// NumPy's rules for shapes and axes. `name` is the operation that errors speak of.

#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>

#include "stoker/dtype.hpp"
#include "stoker/shape.hpp"

namespace stoker::ops {

/// The number of elements. Throws if their bytes would not fit in 63 bits.
std::size_t checked_size(std::string_view name, const Shape& shape, DType dtype);

/// The same for sizes that are known to fit.
inline std::size_t elements_in(std::span<const std::size_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies{});
}

Strides contiguous_strides(const Shape& shape);

/// An axis from 0, given one that may count from the end.
std::size_t checked_axis(std::string_view name, int axis, const Shape& shape);

/// checked_axis for an operation that takes exactly one.
std::size_t single_axis(std::string_view name, const Axes& axes, const Shape& shape);

/// The shape that both broadcast to, if there is one.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);

/// The strides of an array once it is broadcast to `rank` axes.
Strides broadcast_strides(const Shape& shape, const Strides& strides, std::size_t rank);

/// The axes other than `skipped`, from the longest stride to the shortest.
Shape storage_order(const Strides& strides, std::size_t skipped = max_rank);

/// Describes arrays of one shape with the fewest axes that visit the same elements in the same
/// order. At least one axis remains.
void collapse(Shape& shape, std::span<Strides> strides);

/// The values for the axes from `first` up to `last`.
template <class T>
PerAxis<T> axes_between(const PerAxis<T>& values, std::size_t first, std::size_t last) {
  return std::span{values.begin() + first, values.begin() + last};
}

}  // namespace stoker::ops
