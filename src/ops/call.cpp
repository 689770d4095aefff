#include "ops/call.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "ops/kernels.hpp"
#include "ops/rows.hpp"
#include "ops/shapes.hpp"
#include "ops/types.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"

namespace stoker::ops {
namespace {

Device common_device(std::string_view name, std::span<const Operand> operands,
                     const Options& options) {
  std::optional<Device> common;
  const char* first = nullptr;
  const auto check = [&](const Device& device, const char* what) {
    if (!common) {
      common = device;
      first = what;
    }
    if (device != *common) {
      bad_input("{}: {} is on {} but {} is on {}; use one device", name, first, common->id(), what,
                device.id());
    }
  };
  for (const Operand& operand : operands) {
    const Array* const array = operand.array();
    if (array == nullptr) continue;
    if (array->is_null()) bad_input("{}: an operand is a null Array; assign one to it first", name);
    check(array->device(), common ? "another" : "the first array");
  }
  if (!options.out.is_null()) check(options.out.device(), "the output");
  if (options.queue) check(options.queue->device(), "the queue");
  if (!common) bad_input("{}: nothing names a device; give at least one array, or a queue", name);
  return *common;
}

/// Whether two indices might name one element: a stride does not clear all the shorter ones.
bool repeats_elements(const Array& array) {
  if (array.is_contiguous()) return false;
  std::vector<std::pair<std::size_t, std::size_t>> axes;
  for (std::size_t axis = 0; axis < array.rank(); ++axis) {
    const std::size_t size = array.shape()[axis];
    if (size > 1) axes.emplace_back(std::abs(array.strides()[axis]), size);
  }
  std::ranges::sort(axes);
  std::size_t reach = 0;
  for (const auto& [stride, size] : axes) {
    if (stride <= reach) return true;
    reach += stride * (size - 1);
  }
  return false;
}

}  // namespace

Call::Call(std::string_view name, std::span<const Operand> operands, const Options& options,
           std::optional<std::string_view> attributes)
    : name_(name),
      options_(options),
      device_(common_device(name, operands, options)),
      queue_(options.queue ? *options.queue : device_.queue()) {
  check_attributes(name, options, attributes);
}

void Call::check_output(const Array& out, const Shape& shape, DType dtype) const {
  if (out.is_null()) return;
  if (out.device() != device_) {
    bad_input("{}: the work is on {} but the output is on {}; use one device", name_, device_.id(),
              out.device().id());
  }
  if (out.shape() != shape) {
    bad_input("{}: the result has shape {} but the output has {}", name_, to_string(shape),
              to_string(out.shape()));
  }
  if (out.dtype() != dtype) {
    if (!is_same_kind_cast(dtype, out.dtype())) {
      bad<TypeError>("{}: the result is {} but the output is {}; convert the result with astype",
                     name_, name_of(dtype), name_of(out.dtype()));
    }
    check_device_has(name_, out.dtype(), device_);
  }
  if (out.buffer().is_read_only()) {
    bad_input("{}: the output is read-only; write to its copy()", name_);
  }
  if (repeats_elements(out)) {
    bad_input("{}: an output of shape {} with strides {} repeats elements; write to its copy()",
              name_, to_string(shape), to_string(out.strides()));
  }
}

void Call::queue_waits() const {
  for (const Event& event : options_.wait_for) queue_.wait_for(event);
}

Array Call::begin(const Shape& shape, DType dtype, bool direct) const {
  check_output(shape, dtype);
  Array result = !out().is_null() && direct ? out() : empty(queue_, shape, dtype);
  queue_waits();
  return result;
}

Array Call::new_result(std::span<const Operand> operands, std::size_t least, const Shape& shape,
                       DType dtype) const {
  Array result = empty(queue_, shape, dtype);
  std::optional<Shape> order;
  for (const Operand& operand : operands) {
    const Array* const x = operand.array();
    if (x == nullptr || x->size() < least) continue;
    if (x->is_contiguous() || result.size() == 0) return result;
    const Strides strides = broadcast_strides(x->shape(), x->strides(), shape.size());
    Shape own;
    for (const std::size_t axis : storage_order(strides)) {
      if (shape[axis] != 1 && strides[axis] == 0) return result;
      if (shape[axis] != 1) own.push_back(axis);
    }
    if (order.value_or(own) != own) return result;
    order = own;
  }
  if (!order || std::ranges::is_sorted(*order)) return result;
  Strides strides = result.strides();
  std::size_t stride = result.size();
  for (const std::size_t axis : *order)
    strides[axis] = static_cast<std::ptrdiff_t>(stride /= shape[axis]);
  return {result.buffer(), dtype, shape, strides};
}

Array Call::copy_to_output(const Array& result) const {
  queue_.barrier();
  return copy(result, {.out = out(), .queue = queue_});
}

bool can_write_densely(const Call& call, DType dtype, std::span<const Operand> inputs) {
  const Array& out = call.out();
  return !out.is_null() && out.dtype() == dtype && out.is_contiguous() &&
         std::ranges::none_of(inputs, [&](const Operand& input) {
           return input.array() != nullptr && out.buffer().overlaps(input.array()->buffer());
         });
}

bool overwrites_other_elements(const Array& out, const Array& input) {
  if (!out.buffer().overlaps(input.buffer())) return false;
  return position_of(out.buffer()) != position_of(input.buffer()) || out.shape() != input.shape() ||
         out.strides() != input.strides() || size_of(out.dtype()) != size_of(input.dtype());
}

}  // namespace stoker::ops
