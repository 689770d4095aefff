#include "ops/layout.hpp"

#include <bit>
#include <cstdint>
#include <cstdlib>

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

/// Granlund and Montgomery's, for a divisor and dividends below 2^31.
std::uint64_t multiplier_for(std::uint64_t divisor) {
  return ((std::bit_ceil(divisor) - divisor) << 32) / divisor + 1;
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

void Layout::pad_to(std::size_t rank) {
  if (is_flat()) strides_.assign(array_count(), Strides{1});
  for (Strides& strides : strides_) strides = broadcast_strides(shape_, strides, rank);
  while (shape_.size() < rank) {
    shape_.push_back(1);
    std::rotate(shape_.begin(), shape_.end() - 1, shape_.end());
  }
}

void Layout::select(const Shape& axes) {
  shape_ = gather_axes(shape_, axes);
  for (Strides& strides : strides_) strides = gather_axes(strides, axes);
}

std::size_t Layout::rows() const { return elements_in({shape_.begin(), shape_.end() - 1}); }

bool Layout::is_aligned(std::size_t index, std::size_t width) const {
  // The width is a power of two, so one test covers all the numbers whose bits are merged here.
  std::size_t starts = first_position(array(index));
  for (std::size_t axis = 0; axis + 1 < rank(); ++axis) {
    if (shape_[axis] != 1) starts |= static_cast<std::size_t>(strides_[index][axis]);
  }
  return step(index) == 1 && (starts & (width - 1)) == 0;
}

Argument Layout::argument() const {
  return is_flat() ? Argument(std::uint64_t{length()}) : full_argument();
}

bool Layout::is_one_run(std::size_t index, std::size_t width) const {
  std::ptrdiff_t dense = 1;
  for (std::size_t axis = rank(); axis-- > 0; dense *= static_cast<std::ptrdiff_t>(shape_[axis])) {
    if (stride(index, axis) != dense) return false;
  }
  return first_position(array(index)) % width == 0;
}

bool Layout::is_narrow() const {
  // The margin is for the last group, which counts past the end.
  constexpr std::size_t limit = (std::size_t{1} << 31) - (std::size_t{1} << 16);
  return rows() * length() < limit &&
         std::ranges::all_of(
             arrays_,
             [](const Array* array) {
               return array->buffer().size() / size_of(array->dtype()) < limit;
             });
}

Argument Layout::write_argument(bool narrow) const {
  const std::vector<std::int64_t> words = layout_words(
      arrays_, array_count(), rank(), rows(),
      [&](std::size_t axis) {
        return narrow ? multiplier_for(shape_[axis]) << 32 | shape_[axis] : shape_[axis];
      },
      [&](std::size_t index, std::size_t axis) { return stride(index, axis); });
  return Argument::from_bytes(std::as_bytes(std::span{words}));
}

}  // namespace stoker::ops
