#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "stoker/queue.hpp"
#include "stoker/shape.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// Python's `start:stop:step`. Negative indices count from the end, and those past it are clipped.
struct Slice {
  std::optional<std::ptrdiff_t> start{};
  std::optional<std::ptrdiff_t> stop{};
  std::ptrdiff_t step = 1;
};

/// Elements of one type on a device, with a shape and strides. It is a handle: copies and views
/// share the storage, which is ordered and kept alive as any Buffer is.
///
/// Members that move data queue it on the device's default queue, and wait only if they say so.
class Array {
 public:
  /// A handle to nothing. Only is_null() may be used.
  Array() = default;

  /// The start of `buffer`, which it shares, in C order.
  Array(const Buffer& buffer, DType dtype, const Shape& shape);
  /// Any layout within `buffer`, whose first element is `offset` elements in.
  Array(const Buffer& buffer, DType dtype, const Shape& shape, const Strides& strides,
        std::size_t offset = 0);

  bool is_null() const { return !buffer_; }
  /// An array is no condition, since its values are on the device. Read them with to_vector().
  explicit operator bool() const = delete;

  Device device() const;
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  const Strides& strides() const { return strides_; }
  std::size_t rank() const { return shape_.size(); }
  /// The number of elements.
  std::size_t size() const { return size_; }
  /// Whether the elements are in C order with no gaps.
  bool is_contiguous() const { return contiguous_; }

  /// The bytes from the lowest element to the highest.
  const Buffer& buffer() const { return buffer_; }
  /// Elements from the start of buffer() to the first one: 0 unless a stride is negative.
  std::size_t offset() const { return offset_; }

  /// Passes the elements to a kernel, whose parameter must point to their type. An array that is
  /// not contiguous is refused.
  operator Argument() const;

  /// The same elements in C order, with another shape, of which one size may be -1. As in NumPy it
  /// is a view where strides can express that, and otherwise a copy.
  Array reshape(const Shape& shape) const;
  /// A view with the axes reversed.
  Array transpose() const;
  /// A view whose axis `i` is this array's `axes[i]`.
  Array transpose(const Axes& axes) const;
  /// A view of part of one axis.
  Array slice(int axis, const Slice& range) const;
  /// A view of one position along an axis, which it then lacks: NumPy's `x[index]` for axis 0.
  Array at(std::ptrdiff_t index, int axis = 0) const;
  /// A view that repeats the elements by NumPy's broadcasting rule. Operations do not write to it.
  Array broadcast_to(const Shape& shape) const;

  /// A contiguous array with its own storage.
  Array copy() const;
  /// This array if it is on `device`, and otherwise a contiguous copy there.
  Array to_device(const Device& device) const;
  /// A copy with another type, as stoker::astype makes.
  Array astype(DType dtype) const;

  /// Waits, and copies the elements in C order to memory of the same type and size.
  template <Element T, std::size_t N>
  void copy_to(std::span<T, N> to) const {
    read(std::as_writable_bytes(to), dtype_of<T>);
  }
  /// copy_to for a type that is known only at run time.
  void copy_bytes_to(std::span<std::byte> to) const { read(to, dtype_); }

  /// Waits, and returns the elements in C order. `T` must be their type.
  template <Element T>
  std::vector<T> to_vector() const {
    std::vector<T> values(size_);
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<unsigned char> bytes(size_);
      read(std::as_writable_bytes(std::span{bytes}), DType::boolean);
      values.assign(bytes.begin(), bytes.end());
    } else {
      copy_to(std::span{values});
    }
    return values;
  }

 private:
  friend Array empty(const Queue& queue, const Shape& shape, DType dtype);

  Array view(const Shape& shape, const Strides& strides, std::ptrdiff_t shift = 0) const;
  void read(std::span<std::byte> to, DType dtype) const;

  Buffer buffer_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
  Shape shape_;
  Strides strides_;
  DType dtype_ = DType::float32;
  bool contiguous_ = true;
};

/// A contiguous array that is not initialised, from Queue::allocate.
Array empty(const Queue& queue, const Shape& shape, DType dtype = DType::float32);
Array empty(const Device& device, const Shape& shape, DType dtype = DType::float32);

/// Wraps the caller's memory with no copy. `first` is the device's address of the first element,
/// and without `strides` the rest follow in C order. The memory must stay valid until `on_release`
/// runs, as for Device::adopt_memory, or if there is none, until the work on it is done.
Array from_pointer(const Device& device, void* first, DType dtype, const Shape& shape,
                   const std::optional<Strides>& strides = {},
                   std::function<void()> on_release = {},
                   Protection protection = Protection::read_write);

/// Copies elements in C order from ordinary memory, which the caller may reuse on return.
Array from_bytes(const Device& device, std::span<const std::byte> bytes, const Shape& shape,
                 DType dtype);

/// from_bytes for a vector, span or array of numbers.
template <std::ranges::contiguous_range Range>
  requires Element<std::ranges::range_value_t<Range>>
Array asarray(const Device& device, const Range& values, const Shape& shape) {
  return from_bytes(device, std::as_bytes(std::span{values}), shape,
                    dtype_of<std::ranges::range_value_t<Range>>);
}

/// The same, with one axis.
template <std::ranges::contiguous_range Range>
Array asarray(const Device& device, const Range& values) {
  return asarray(device, values, {std::ranges::size(values)});
}

}  // namespace stoker

#pragma GCC visibility pop
