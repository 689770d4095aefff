#include <bit>

#include "ops/elementwise/variant.hpp"
#include "ops/layout.hpp"
#include "ops/query/dense.hpp"
#include "ops/query/indices.hpp"
#include "ops/shapes.hpp"
#include "stoker/query.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

std::string take_fault(const runtime::FaultValues& values) { return index_message("take", values); }

/// `values` with those of `middle` in place of one axis's.
template <class T>
PerAxis<T> spliced(const PerAxis<T>& values, std::size_t axis, const PerAxis<T>& middle) {
  PerAxis<T> result = axes_between(values, 0, axis);
  for (const T value : middle) result.push_back(value);
  for (const T value : axes_between(values, axis + 1, values.size())) result.push_back(value);
  return result;
}

Strides zero_strides(std::size_t rank) { return broadcast_strides({}, {}, rank); }

/// Writes `y`. A bad index is a fault in `result`.
void gather(const Call& call, const Array& x, const Array& indices, std::size_t axis,
            const Array& y, const Array& result, runtime::DescribeFault describe) {
  const Array source(x.buffer(), x.dtype(), y.shape(),
                     spliced(x.strides(), axis, zero_strides(indices.rank())), x.offset());
  const Array spread(indices.buffer(), indices.dtype(), y.shape(),
                     spliced(zero_strides(x.rank()), axis, indices.strides()), indices.offset());
  const Layout layout = Layout::elementwise({&y, &spread, &source}, y.shape());
  const bool same_index = layout.step(1) == 0;
  std::size_t width = gpu_access_bytes / size_of(x.dtype());
  const std::size_t sizes = layout.length() | static_cast<std::size_t>(x.strides()[axis]);
  if (!same_index || sizes % width != 0 || !layout.is_aligned(0, width) ||
      !layout.is_aligned(2, width)) {
    width = 1;
  }
  const bool cpu = is_cpu(call.device());
  const std::size_t row_bytes = layout.length() * size_of(x.dtype());
  const bool is_one_move = same_index && row_bytes <= 32 && std::has_single_bit(row_bytes);
  const std::size_t turns = layout.rank() == 1 && !same_index ? 1
                            : width * size_of(x.dtype()) < 4  ? 8
                                                              : 4;
  const Kernel& kernel = builtin_kernel(
      call.device(), cpu ? "query/cpu_take.cl" : "query/take.cl", "take", bits_type(x.dtype()),
      {{"INDEX", type_code(indices.dtype())},
       {"RANK", layout.rank()},
       {"SAME_INDEX", same_index},
       cpu ? Macro{"ROW_BYTES", is_one_move ? row_bytes : 0} : Macro{"TURNS", turns},
       {"NARROW", !cpu && layout.is_narrow()},
       {"WIDTH", width}});
  const std::size_t share = cpu ? 16384 : turns * width;
  runtime::launch_with_fault_record(
      call.queue(), result.buffer(), describe, [&](const Buffer& faults) {
        call.queue().launch(kernel, items_launch(call.device(), kernel, divide_up(y.size(), share)),
                            cpu ? layout.full_argument() : layout.places_argument(), pointer(y),
                            pointer(spread), pointer(source), Bounds{x.shape()[axis], axis},
                            std::int64_t{x.strides()[axis]}, as_long(share), faults);
      });
}

}  // namespace

std::string index_message(std::string_view name, const runtime::FaultValues& values) {
  const auto [index, size, axis_and_sign] = values;
  const std::string text = axis_and_sign % 2 != 0
                               ? std::to_string(index)
                               : std::to_string(static_cast<std::uint64_t>(index));
  return fmt::format("{}: the index {} is out of range for axis {} of size {}; give {} to {}", name,
                     text, axis_and_sign / 2, size, -size, size - 1);
}

Shape indexed_shape(std::string_view name, const Shape& shape, std::size_t axis,
                    const Array& indices) {
  if (!is_integer(indices.dtype())) {
    bad_input("{}: the indices are {}; give integers, such as those of flatnonzero", name,
              name_of(indices.dtype()));
  }
  if (shape.size() - 1 + indices.rank() > max_rank) {
    bad_input("{}: indices of shape {} into {} give more than {} axes; reshape them", name,
              to_string(indices.shape()), to_string(shape), max_rank);
  }
  if (shape[axis] == 0 && indices.size() != 0) {
    bad_input("{}: axis {} of the shape {} is empty, so every index is out of range", name, axis,
              to_string(shape));
  }
  return spliced(shape, axis, indices.shape());
}

// It gathers from a stand-in with the axis's size.
void check_indices(const Call& call, const Shape& shape, const Array& indices, std::size_t axis,
                   const Array& result, runtime::DescribeFault describe) {
  if (indices.size() == 0) return;
  Shape line = axes_between(shape, 0, axis + 1);
  std::fill(line.begin(), line.end() - 1, 1);
  const Array stand_in = empty(call.queue(), {}, DType::uint8).broadcast_to(line);
  const Array unused = empty(call.queue(), spliced(line, axis, indices.shape()), DType::uint8);
  gather(call, stand_in, indices, axis, unused, result, describe);
}

}  // namespace stoker::ops

namespace stoker {

Array take(const Array& x, const Array& indices, const Options& options) {
  const ops::Call call("take", std::array<Operand, 2>{x, indices}, options);
  const bool flattens = x.rank() == 0 || (!options.axis && x.rank() != 1);
  const Shape from = flattens ? Shape{x.size()} : x.shape();
  const std::size_t axis = ops::single_axis("take", options.axis.value_or(0), from);
  const Shape shape = ops::indexed_shape("take", from, axis, indices);
  const bool direct = ops::can_write_densely(call, x.dtype(), std::array<Operand, 2>{x, indices});
  Array result = call.run(shape, x.dtype(), direct, [&](const Array& y) {
    ops::gather(call, flattens ? ops::flattened(call.queue(), x) : x, indices, axis, y,
                call.out().is_null() ? y : call.out(), ops::take_fault);
  });
  if (result.size() == 0) ops::check_indices(call, from, indices, axis, result, ops::take_fault);
  return result;
}

}  // namespace stoker
