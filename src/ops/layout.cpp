#include "ops/layout.hpp"

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "ops/kernels.hpp"
#include "ops/shapes.hpp"

namespace stoker::ops {
namespace {

template <class T>
PerAxis<T> gather_axes(const PerAxis<T>& values, const Shape& axes) {
  PerAxis<T> result;
  for (const std::size_t axis : axes) result.push_back(values[axis]);
  return result;
}

/// The axes other than `skipped`, from the longest stride to the shortest.
Shape storage_order(const Strides& strides, std::size_t skipped = max_rank) {
  Shape axes;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (axis != skipped) axes.push_back(axis);
  }
  std::ranges::stable_sort(axes, std::greater{},
                           [&](auto axis) { return std::abs(strides[axis]); });
  return axes;
}

}  // namespace

Layout Layout::elementwise(std::vector<const Array*> arrays, const Shape& shape) {
  Layout layout(std::move(arrays));
  const Array& first = layout.array(0);
  const auto is_flat = [&](const Array* array) {
    return array->is_contiguous() && array->size() == first.size() &&
           start_index(array->buffer(), array->dtype()) == 0;
  };
  if (std::ranges::all_of(layout.arrays_, is_flat)) {
    layout.shape_ = {first.size()};
    return layout;
  }
  layout.shape_ = shape;
  for (const Array* array : layout.arrays_) {
    layout.strides_.push_back(broadcast_strides(array->shape(), array->strides(), shape.size()));
  }
  if (!first.is_contiguous()) layout.select(storage_order(first.strides()));
  collapse(layout.shape_, layout.strides_);
  return layout;
}

Layout Layout::along(std::vector<const Array*> arrays, std::size_t axis) {
  Layout layout(std::move(arrays));
  const Array& first = layout.array(0);
  layout.shape_ = first.shape();
  for (const Array* array : layout.arrays_) layout.strides_.push_back(array->strides());
  layout.select(storage_order(first.strides(), axis));
  collapse(layout.shape_, layout.strides_);

  const std::size_t length = first.shape()[axis];
  layout.shape_.push_back(length);
  for (std::size_t index = 0; index < layout.array_count(); ++index) {
    layout.strides_[index].push_back(length == 1 ? 1 : layout.array(index).strides()[axis]);
  }
  return layout;
}

void Layout::select(const Shape& axes) {
  shape_ = gather_axes(shape_, axes);
  for (Strides& strides : strides_) strides = gather_axes(strides, axes);
}

std::size_t Layout::rows() const {
  return std::accumulate(shape_.begin(), shape_.end() - 1, std::size_t{1}, std::multiplies{});
}

bool Layout::is_aligned(std::size_t index, std::size_t width) const {
  const Array& elements = array(index);
  // The width is a power of two, so one test covers all the numbers whose bits are merged here.
  std::size_t starts =
      position_of(elements.buffer()) / size_of(elements.dtype()) + elements.offset();
  for (std::size_t axis = 0; axis + 1 < rank(); ++axis) {
    if (shape_[axis] != 1) starts |= static_cast<std::size_t>(strides_[index][axis]);
  }
  return step(index) == 1 && (starts & (width - 1)) == 0;
}

Argument Layout::argument() const {
  return is_flat() ? Argument(std::uint64_t{length()}) : full_argument();
}

Argument Layout::full_argument() const {
  std::vector<std::int64_t> words;
  words.reserve((array_count() + 1) * (rank() + 1));
  words.push_back(static_cast<std::int64_t>(rows()));
  for (const std::size_t size : shape_) words.push_back(static_cast<std::int64_t>(size));
  for (const Array* array : arrays_) {
    const auto offset = static_cast<std::int64_t>(array->offset());
    words.push_back(start_index(array->buffer(), array->dtype()) + offset);
  }
  for (const Strides& strides : strides_) {
    for (const std::ptrdiff_t stride : strides) words.push_back(stride);
  }
  if (is_flat()) words.insert(words.end(), array_count(), 1);
  return Argument::from_bytes(std::as_bytes(std::span{words}));
}

}  // namespace stoker::ops
