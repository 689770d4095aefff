#pragma once

#include <cstddef>
#include <vector>

#include "ops/kernels.hpp"

namespace stoker::ops {

/// The `Layout` of kernels/layout.h, from `size(axis)` and `stride(array, axis)`. It has `count`
/// arrays, and those past `arrays` start at 0.
template <class Size, class Stride>
std::vector<std::int64_t> layout_words(std::span<const Array* const> arrays, std::size_t count,
                                       std::size_t rank, std::size_t rows, Size size,
                                       Stride stride) {
  std::vector<std::int64_t> words;
  words.reserve((count + 1) * (rank + 1));
  words.push_back(static_cast<std::int64_t>(rows));
  for (std::size_t axis = 0; axis < rank; ++axis)
    words.push_back(static_cast<std::int64_t>(size(axis)));
  for (std::size_t index = 0; index < count; ++index) {
    words.push_back(index < arrays.size() ? first_index(*arrays[index]) : 0);
  }
  for (std::size_t index = 0; index < count; ++index) {
    for (std::size_t axis = 0; axis < rank; ++axis) words.push_back(stride(index, axis));
  }
  return words;
}

/// Where the elements of several arrays of one shape lie, as kernels/layout.h takes it. A row runs
/// along the last axis. It refers to the arrays, which must outlive it.
class Layout {
 public:
  /// The arrays broadcast to `shape`, with the fewest axes, ordered as the first array is stored.
  static Layout elementwise(std::vector<const Array*> arrays, const Shape& shape);
  /// Arrays of one shape, with `axis` last and the others, of which there is at least one, merged.
  static Layout along(std::vector<const Array*> arrays, std::size_t axis);

  /// Puts axes of size 1 in front, so that kernels of one rank can serve several layouts.
  void pad_to(std::size_t rank);

  const Shape& shape() const { return shape_; }
  std::size_t rank() const { return shape_.size(); }
  std::size_t length() const { return shape_[rank() - 1]; }
  std::size_t rows() const;

  std::size_t array_count() const { return arrays_.size(); }
  const Array& array(std::size_t index) const { return *arrays_[index]; }
  /// Whether each array is one dense row that starts where its pointer_to() does.
  bool is_flat() const { return strides_.empty(); }
  std::ptrdiff_t stride(std::size_t index, std::size_t axis) const {
    return is_flat() ? 1 : strides_[index][axis];
  }
  /// An array's stride along a row.
  std::ptrdiff_t step(std::size_t index) const { return stride(index, rank() - 1); }
  /// Whether an array's rows are dense, and each starts on a vector of `width` elements.
  bool is_aligned(std::size_t index, std::size_t width) const;
  /// Whether all of an array's elements lie in the layout's order, from the start of such a vector.
  bool is_one_run(std::size_t index, std::size_t width) const;

  /// The kernel's `Layout`, or just the size of a flat one.
  Argument argument() const;
  /// The kernel's `Layout`, even of a flat one.
  Argument full_argument() const { return write_argument(false); }
  /// Whether kernels/places.h can work in 32 bits.
  bool is_narrow() const;
  /// The `Layout` for places.h.
  Argument places_argument() const { return write_argument(is_narrow()); }

 private:
  explicit Layout(std::vector<const Array*> arrays) : arrays_(std::move(arrays)) {}

  Argument write_argument(bool narrow) const;

  /// Keeps these axes, in this order.
  void select(const Shape& axes);

  std::vector<const Array*> arrays_;
  Shape shape_;
  std::vector<Strides> strides_;
};

}  // namespace stoker::ops
