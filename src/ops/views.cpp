// The members of Array that see its storage in another way.

#include <bitset>
#include <cstdint>

#include "ops/shapes.hpp"
#include "stoker/array.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

/// Fills in a size of -1, if the others divide `size`.
Shape infer_size(Shape shape, std::size_t size, DType dtype) {
  std::size_t* const unknown = std::ranges::find(shape, SIZE_MAX);
  if (unknown == shape.end()) return shape;
  *unknown = 1;
  const std::size_t known = ops::checked_size("reshape", shape, dtype);
  if (known == 0) bad_input("reshape: a size of -1 beside one of 0 could be anything; give it");
  *unknown = size / known;
  return shape;
}

/// The strides that show the same elements in C order with another shape, if any do.
std::optional<Strides> reshaped_strides(Shape from, Strides strides, const Shape& to) {
  ops::collapse(from, {&strides, 1});
  Strides result = to;
  // No two of the collapsed axes merge, so each must be the product of some of the new ones.
  std::size_t source = from.size() - 1;
  std::size_t covered = 1;
  for (std::size_t axis = to.size(); axis-- > 0;) {
    if (covered == from[source] && source > 0) {
      --source;
      covered = 1;
    }
    result[axis] = strides[source] * static_cast<std::ptrdiff_t>(covered);
    covered *= to[axis];
    if (from[source] % covered != 0) return std::nullopt;
  }
  return result;
}

}  // namespace

Array Array::view(const Shape& shape, const Strides& strides, std::ptrdiff_t shift) const {
  return {buffer_, dtype_, shape, strides, offset_ + static_cast<std::size_t>(shift)};
}

Array Array::reshape(const Shape& shape) const {
  const Shape full = infer_size(shape, size_, dtype_);
  if (ops::checked_size("reshape", full, dtype_) != size_) {
    bad_input("reshape: the {} elements of shape {} do not fit the shape {}", size_,
              to_string(shape_), to_string(shape));
  }
  if (contiguous_) return {buffer_, dtype_, full};
  const std::optional<Strides> strides = reshaped_strides(shape_, strides_, full);
  return strides ? view(full, *strides) : Array(copy().buffer_, dtype_, full);
}

Array Array::transpose() const {
  Axes axes;
  for (auto axis = static_cast<int>(rank()); axis-- > 0;) axes.push_back(axis);
  return transpose(axes);
}

Array Array::transpose(const Axes& axes) const {
  Shape shape;
  Strides strides;
  std::bitset<max_rank> seen;
  for (const int given : axes) {
    const std::size_t axis = ops::checked_axis("transpose", given, shape_);
    seen.set(axis);
    shape.push_back(shape_[axis]);
    strides.push_back(strides_[axis]);
  }
  if (axes.size() != rank() || seen.count() != rank()) {
    bad_input("transpose: the axes {} must name each axis of the shape {} once", to_string(axes),
              to_string(shape_));
  }
  return view(shape, strides);
}

Array Array::slice(int axis, const Slice& range) const {
  const std::size_t sliced = ops::checked_axis("slice", axis, shape_);
  if (range.step == 0) bad_input("slice: the step is 0; give a positive or negative one");
  const auto size = static_cast<std::ptrdiff_t>(shape_[sliced]);
  const bool forwards = range.step > 0;
  const std::ptrdiff_t lowest = forwards ? 0 : -1;
  const std::ptrdiff_t highest = size + lowest;
  const auto resolve = [&](std::optional<std::ptrdiff_t> index, std::ptrdiff_t otherwise) {
    return index ? std::clamp(*index < 0 ? *index + size : *index, lowest, highest) : otherwise;
  };
  const std::ptrdiff_t start = resolve(range.start, forwards ? lowest : highest);
  const std::ptrdiff_t stop = resolve(range.stop, forwards ? highest : lowest);
  const std::ptrdiff_t last = forwards ? stop - 1 : stop + 1;
  const bool is_empty = forwards ? start > last : start < last;

  Shape shape = shape_;
  Strides strides = strides_;
  shape[sliced] = is_empty ? 0 : (last - start) / range.step + 1;
  if (shape[sliced] > 1) strides[sliced] *= range.step;
  return view(shape, strides, is_empty ? 0 : start * strides_[sliced]);
}

Array Array::at(std::ptrdiff_t index, int axis) const {
  const std::size_t dropped = ops::checked_axis("at", axis, shape_);
  const auto size = static_cast<std::ptrdiff_t>(shape_[dropped]);
  if (index < -size || index >= size) {
    bad<IndexError>("at: the index {} is out of range for axis {} of the shape {}", index, axis,
                    to_string(shape_));
  }
  Shape shape;
  Strides strides;
  for (std::size_t kept = 0; kept < rank(); ++kept) {
    if (kept == dropped) continue;
    shape.push_back(shape_[kept]);
    strides.push_back(strides_[kept]);
  }
  return view(shape, strides, (index < 0 ? index + size : index) * strides_[dropped]);
}

Array Array::broadcast_to(const Shape& shape) const {
  if (ops::broadcast(shape_, shape) != shape) {
    bad_input(
        "broadcast_to: the shape {} does not broadcast to {}; counting from the last axis, "
        "each size must be equal or 1",
        to_string(shape_), to_string(shape));
  }
  return view(shape, ops::broadcast_strides(shape_, strides_, shape.size()));
}

}  // namespace stoker
