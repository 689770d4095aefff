// Making arrays, and moving their elements to and from the host.

#include "stoker/array.hpp"

#include "ops/kernels.hpp"
#include "ops/shapes.hpp"
#include "runtime/faults/faults.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace {

/// How many elements a layout reaches below and above its first one.
struct Reach {
  std::size_t below = 0;
  std::size_t above = 0;
};

/// Empty where it overflows. The shape has at least one element.
std::optional<Reach> find_reach(const Shape& shape, const Strides& strides) {
  Reach reach;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool backwards = strides[axis] < 0;
    const auto stride = static_cast<std::size_t>(strides[axis]);
    std::size_t& side = backwards ? reach.below : reach.above;
    std::size_t distance = 0;
    if (__builtin_mul_overflow(backwards ? 0 - stride : stride, shape[axis] - 1, &distance) ||
        __builtin_add_overflow(side, distance, &side)) {
      return std::nullopt;
    }
  }
  return reach;
}

bool is_in_c_order(const Shape& shape, const Strides& strides) {
  const Strides expected = ops::contiguous_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && strides[axis] != expected[axis]) return false;
  }
  return true;
}

}  // namespace

Array::Array(const Buffer& buffer, DType dtype, const Shape& shape)
    : Array(buffer, dtype, shape, ops::contiguous_strides(shape)) {}

Array::Array(const Buffer& buffer, DType dtype, const Shape& shape, const Strides& strides,
             std::size_t offset)
    : size_(ops::checked_size("Array", shape, dtype)),
      shape_(shape),
      strides_(strides),
      dtype_(dtype) {
  const std::size_t element = size_of(dtype);
  if (!buffer) bad_input("Array: the buffer is null; allocate it first");
  if (strides.size() != shape.size()) {
    bad_input("Array: the shape {} needs one stride for each axis, but the strides are {}",
              to_string(shape), to_string(strides));
  }
  if (ops::position_of(buffer) % element != 0) {
    bad_input("Array: a buffer of {} must start at a multiple of {} bytes; copy it to a new one",
              name_of(dtype), element);
  }
  if (size_ == 0) {
    buffer_ = buffer.sub(0, 0);
    return;
  }
  const std::size_t capacity = buffer.size() / element;
  const std::optional<Reach> reach = find_reach(shape, strides);
  if (!reach || offset >= capacity || reach->below > offset || reach->above >= capacity - offset) {
    bad_input(
        "Array: the shape {} with strides {} and offset {} reaches outside a buffer of {} {} "
        "elements",
        to_string(shape), to_string(strides), offset, capacity, name_of(dtype));
  }
  buffer_ =
      buffer.sub((offset - reach->below) * element, (reach->below + reach->above + 1) * element);
  offset_ = reach->below;
  contiguous_ = is_in_c_order(shape, strides);
}

Device Array::device() const {
  if (!buffer_) bad_input("Array: the array is null; assign one to it first");
  return buffer_.device();
}

Array::operator Argument() const {
  if (!buffer_) bad_input("launch: an Array argument is null; assign one to it first");
  if (!contiguous_) {
    bad_input(
        "launch: an array of shape {} with strides {} is not contiguous; pass its copy(), or "
        "its buffer() with its offset() and strides()",
        to_string(shape_), to_string(strides_));
  }
  return {buffer_, dtype_};
}

Array Array::copy() const { return stoker::copy(*this); }

Array Array::to_device(const Device& device) const {
  if (this->device() == device) return *this;
  Array moved = empty(device, shape_, dtype_);
  device.queue().copy(moved.buffer_, contiguous_ ? buffer_ : copy().buffer_);
  return moved;
}

Array Array::astype(DType dtype) const { return stoker::astype(*this, dtype); }

void Array::read(std::span<std::byte> to, DType dtype) const {
  const Queue queue = device().queue();
  if (dtype != dtype_) {
    bad_input("Array: cannot read {} elements as {}; read them as their own type", name_of(dtype_),
              name_of(dtype));
  }
  if (to.size() != size_ * size_of(dtype)) {
    bad_input(
        "copy_to: an array of shape {} has {} elements in {} bytes, but the memory has {} bytes",
        to_string(shape_), size_, size_ * size_of(dtype), to.size());
  }
  queue.read(to, contiguous_ ? buffer_ : copy().buffer_);
  if (!contiguous_ || size_ == 0) runtime::report_faults_in(buffer_);
}

Array empty(const Queue& queue, const Shape& shape, DType dtype) {
  Array array;
  array.size_ = ops::checked_size("empty", shape, dtype);
  array.buffer_ = queue.allocate(array.size_ * size_of(dtype));
  array.shape_ = shape;
  array.strides_ = ops::contiguous_strides(shape);
  array.dtype_ = dtype;
  return array;
}

Array empty(const Device& device, const Shape& shape, DType dtype) {
  return empty(device.queue(), shape, dtype);
}

Array from_pointer(const Device& device, void* first, DType dtype, const Shape& shape,
                   const std::optional<Strides>& strides, std::function<void()> on_release,
                   Protection protection) {
  const std::size_t element = size_of(dtype);
  if (ops::checked_size("from_pointer", shape, dtype) == 0) {
    Array nothing = empty(device, shape, dtype);
    if (on_release) on_release();
    return nothing;
  }
  if (first == nullptr || address_of(first) % element != 0) {
    bad_input("from_pointer: the address {} is null or not a multiple of {}, as {} needs", first,
              element, name_of(dtype));
  }
  // All is checked before the memory is adopted, since `on_release` must not run after a failure.
  const Strides steps = strides.value_or(ops::contiguous_strides(shape));
  const auto reach = steps.size() == shape.size() ? find_reach(shape, steps) : std::nullopt;
  if (!reach || reach->below > address_of(first) / element ||
      reach->above >= (PTRDIFF_MAX / element) - reach->below) {
    bad_input(
        "from_pointer: the strides {} do not suit the shape {}; give one for each axis, in "
        "elements",
        to_string(steps), to_string(shape));
  }
  const Buffer buffer = device.adopt_memory(
      {.address = static_cast<std::byte*>(first) - reach->below * element},
      (reach->below + reach->above + 1) * element, std::move(on_release), protection);
  return {buffer, dtype, shape, steps, reach->below};
}

Array from_bytes(const Device& device, std::span<const std::byte> bytes, const Shape& shape,
                 DType dtype) {
  const std::size_t size = ops::checked_size("asarray", shape, dtype);
  if (bytes.size() != size * size_of(dtype)) {
    bad_input("asarray: the shape {} needs {} {} elements in {} bytes, but the data has {} bytes",
              to_string(shape), size, name_of(dtype), size * size_of(dtype), bytes.size());
  }
  const Queue queue = device.queue();
  Array array = empty(queue, shape, dtype);
  queue.write(array.buffer(), bytes);
  return array;
}

}  // namespace stoker
