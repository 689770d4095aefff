#include <array>
#include <numeric>
#include <utility>

#include "ops/call.hpp"
#include "ops/shapes.hpp"
#include "stoker/linalg.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

Array with_last_axes_swapped(std::string_view name, const Array& x) {
  if (x.rank() < 2) {
    bad_input("{}: the shape {} has no matrix; give an array with at least two axes", name,
              to_string(x.shape()));
  }
  Axes axes;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) axes.push_back(static_cast<int>(axis));
  std::swap(axes[x.rank() - 2], axes[x.rank() - 1]);
  return x.transpose(axes);
}

/// The places of x's elements as matrices of the shape of `turned`. The gaps between them may hold
/// other data, so it uses none.
Array same_places(const Array& x, const Array& turned) {
  if (x.shape() == turned.shape()) return x;
  if (x.size() == 0) return turned;
  const std::size_t first = x.rank() - 2;
  const auto step_of = [&](const Array& matrices) -> std::optional<std::ptrdiff_t> {
    Shape shape = ops::axes_between(matrices.shape(), first, x.rank());
    std::array strides{ops::axes_between(matrices.strides(), first, x.rank())};
    ops::collapse(shape, strides);
    return shape.size() == 1 ? std::optional(strides[0][0]) : std::nullopt;
  };
  const auto columns = static_cast<std::ptrdiff_t>(turned.shape()[first + 1]);
  const auto rows = static_cast<std::ptrdiff_t>(turned.shape()[first]);
  Strides strides = x.strides();
  if (const auto step = step_of(x)) {
    strides[first] = *step * columns;
    strides[first + 1] = *step;
  } else if (const auto down = step_of(turned)) {
    strides[first] = *down;
    strides[first + 1] = *down * rows;
  } else {
    bad_input(
        "transpose_in_place: the shape {} with strides {} has gaps between its lines, which its "
        "transpose would overwrite; give `out`, a view of the same memory in the layout you want",
        to_string(x.shape()), to_string(x.strides()));
  }
  return {x.buffer(), x.dtype(), turned.shape(), strides, x.offset()};
}

/// Errors then speak of `name`.
Array copy_as(const ops::Call& call, const Array& view, const Options& options) {
  call.check_output(view.shape(), view.dtype());
  return copy(view, {.out = options.out, .queue = options.queue, .wait_for = options.wait_for});
}

}  // namespace

Array transpose(const Array& x, const Options& options) {
  const ops::Call call("transpose", std::array<Operand, 1>{x}, options);
  return copy_as(call, options.axis ? x.transpose(*options.axis) : x.transpose(), options);
}

Array matrix_transpose(const Array& x, const Options& options) {
  const ops::Call call("matrix_transpose", std::array<Operand, 1>{x}, options);
  return copy_as(call, with_last_axes_swapped(call.name(), x), options);
}

Array transpose_in_place(const Array& x, const Options& options) {
  Options in_place = options;
  const ops::Call call("transpose_in_place", std::array<Operand, 1>{x}, in_place);
  const Array turned = with_last_axes_swapped(call.name(), x);
  if (in_place.out.is_null()) in_place.out = same_places(x, turned);
  return copy_as(call, turned, in_place);
}

}  // namespace stoker
