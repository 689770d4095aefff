#include "stoker/shaping.hpp"

#include <bitset>
#include <numeric>

#include "ops/call.hpp"
#include "ops/shapes.hpp"
#include "stoker/query.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

using AxisSet = std::bitset<max_rank>;

AxisSet named_axes(std::string_view name, const Axes& axes, const Shape& shape) {
  AxisSet named;
  for (const int axis : axes) named.set(ops::checked_axis(name, axis, shape));
  if (named.count() != axes.size()) {
    bad_input("{}: the axes {} repeat one; name each once", name, to_string(axes));
  }
  return named;
}

/// Adding axes of size 1 moves no element, so reshape() gives a view.
Array with_new_axes(std::string_view name, const Array& x, const Axes& axes) {
  const auto rank = static_cast<int>(x.rank() + axes.size());
  if (std::cmp_greater(rank, max_rank)) {
    bad_input("{}: the result would have {} axes, and the most is {}; reshape to fewer", name, rank,
              max_rank);
  }
  if (std::ranges::any_of(axes, [&](int axis) { return axis < -rank || axis >= rank; })) {
    bad_input("{}: the result has no place for the axes {}; give each from {} to {}", name,
              to_string(axes), -rank, rank - 1);
  }
  Shape shape = std::vector(static_cast<std::size_t>(rank), 1);
  const AxisSet added = named_axes(name, axes, shape);
  const std::size_t* size = x.shape().begin();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!added[axis]) shape[axis] = *size++;
  }
  return x.reshape(shape);
}

std::vector<int> axes_in_order(const Array& x) {
  std::vector<int> axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

}  // namespace

Array squeeze(const Array& x, const std::optional<Axes>& axes) {
  const AxisSet named = named_axes("squeeze", axes.value_or(Axes{}), x.shape());
  Shape shape;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) {
    const std::size_t size = x.shape()[axis];
    if (named[axis] && size != 1) {
      bad_input("squeeze: axis {} of the shape {} has size {}; name only axes of size 1", axis,
                to_string(x.shape()), size);
    }
    if (axes ? !named[axis] : size != 1) shape.push_back(size);
  }
  return x.reshape(shape);
}

Array expand_dims(const Array& x, const Axes& axes) {
  return with_new_axes("expand_dims", x, axes);
}

Array swapaxes(const Array& x, int first, int second) {
  std::vector<int> axes = axes_in_order(x);
  const std::size_t one = ops::checked_axis("swapaxes", first, x.shape());
  const std::size_t other = ops::checked_axis("swapaxes", second, x.shape());
  std::swap(axes[one], axes[other]);
  return x.transpose(axes);
}

Array moveaxis(const Array& x, int from, int to) {
  const auto moved = static_cast<int>(ops::checked_axis("moveaxis", from, x.shape()));
  const auto place = static_cast<int>(ops::checked_axis("moveaxis", to, x.shape()));
  std::vector<int> axes = axes_in_order(x);
  axes.erase(axes.begin() + moved);
  axes.insert(axes.begin() + place, moved);
  return x.transpose(axes);
}

Array flip(const Array& x, const std::optional<Axes>& axes) {
  const AxisSet named = named_axes("flip", axes.value_or(axes_in_order(x)), x.shape());
  Array view = x;
  for (const int axis : axes_in_order(x)) {
    if (named[axis]) view = view.slice(axis, {.step = -1});
  }
  return view;
}

Array flatten(const Array& x) { return x.copy().reshape({x.size()}); }

Array ravel(const Array& x) { return ops::contiguous(x).reshape({x.size()}); }

Array stack(const std::vector<Array>& arrays, const Options& options) {
  if (arrays.empty()) bad_input("stack: there are no arrays; give at least one");
  const std::vector<Operand> operands(arrays.begin(), arrays.end());
  const ops::Call call("stack", operands, options, "axis");
  const Axes axis = options.axis.value_or(0);
  if (axis.size() != 1) bad_input("stack: it takes one axis, not {}", to_string(axis));
  std::vector<Array> layers;
  for (const Array& array : arrays) {
    if (array.shape() != arrays[0].shape()) {
      bad_input("stack: the shapes {} and {} differ; give arrays of one shape",
                to_string(arrays[0].shape()), to_string(array.shape()));
    }
    layers.push_back(with_new_axes("stack", array, axis));
  }
  return concatenate(layers, options);
}

}  // namespace stoker
