#include "ops/shapes.hpp"

#include <cstdint>

#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {

void detail::fail_too_many_axes() {
  bad_input("shape: an array has at most {} axes; reshape it to fewer", max_rank);
}

template <class T>
std::string to_string(const PerAxis<T>& values) {
  // A size that was given as a negative number is shown as one.
  const auto describe = [](T value) { return std::to_string(static_cast<std::int64_t>(value)); };
  return "(" + join(values, ", ", describe) + (values.size() == 1 ? ",)" : ")");
}

template std::string to_string(const Shape&);
template std::string to_string(const Strides&);
template std::string to_string(const Axes&);

namespace ops {

std::size_t checked_size(std::string_view name, const Shape& shape, DType dtype) {
  // Sizes of 0 are left out of the check, since strides are made from the others.
  auto bytes = static_cast<std::ptrdiff_t>(size_of(dtype));
  std::size_t count = 1;
  for (const std::size_t size : shape) {
    if (size != 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
      bad_input("{}: the shape {} has a negative size, or more than 2^63 bytes of {}", name,
                to_string(shape), name_of(dtype));
    }
    count *= size;
  }
  return count;
}

Strides contiguous_strides(const Shape& shape) {
  Strides strides = shape;
  std::size_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<std::ptrdiff_t>(stride);
    stride *= std::max<std::size_t>(shape[axis], 1);
  }
  return strides;
}

std::size_t checked_axis(std::string_view name, int axis, const Shape& shape) {
  const auto rank = static_cast<int>(shape.size());
  if (rank == 0)
    bad_input("{}: an array of shape () has no axis {}; reshape it to (1,)", name, axis);
  if (axis < -rank || axis >= rank) {
    bad_input("{}: an array of shape {} has no axis {}; give one from {} to {}", name,
              to_string(shape), axis, -rank, rank - 1);
  }
  return axis < 0 ? axis + rank : axis;
}

std::size_t single_axis(std::string_view name, const Axes& axes, const Shape& shape) {
  if (axes.size() != 1) bad_input("{}: it takes one axis, not {}", name, to_string(axes));
  return checked_axis(name, axes[0], shape);
}

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.size() >= b.size();
  const Shape& shorter = a_is_longer ? b : a;
  Shape result = a_is_longer ? a : b;
  std::size_t* size = result.end() - shorter.size();
  for (const std::size_t other : shorter) {
    if (*size == 1) *size = other;
    if (other != 1 && other != *size) return std::nullopt;
    ++size;
  }
  return result;
}

Strides broadcast_strides(const Shape& shape, const Strides& strides, std::size_t rank) {
  Strides result;
  while (result.size() + shape.size() < rank) result.push_back(0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    result.push_back(shape[axis] == 1 ? 0 : strides[axis]);
  }
  return result;
}

Shape storage_order(const Strides& strides, std::size_t skipped) {
  Shape axes;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (axis != skipped) axes.push_back(axis);
  }
  std::ranges::stable_sort(axes, std::greater{},
                           [&](auto axis) { return std::abs(strides[axis]); });
  return axes;
}

void collapse(Shape& shape, std::span<Strides> strides) {
  Shape merged;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const auto continues = [&](const Strides& array) {
      return array[merged.size() - 1] == array[axis] * static_cast<std::ptrdiff_t>(shape[axis]);
    };
    if (merged.empty() || !std::ranges::all_of(strides, continues)) merged.push_back(1);
    merged[merged.size() - 1] *= shape[axis];
    for (Strides& array : strides) array[merged.size() - 1] = array[axis];
  }
  for (Strides& array : strides) {
    array = merged.empty() ? Strides{1} : axes_between(array, 0, merged.size());
  }
  shape = merged.empty() ? Shape{1} : merged;
}

}  // namespace ops
}  // namespace stoker
