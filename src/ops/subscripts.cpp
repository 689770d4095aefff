#include "stoker/indexing.hpp"

#include <algorithm>

#include "ops/call.hpp"
#include "ops/query/put.hpp"
#include "ops/shapes.hpp"
#include "stoker/making.hpp"
#include "stoker/ops.hpp"
#include "stoker/query.hpp"
#include "stoker/reductions.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

using Indices = std::span<const Index>;

bool is_mask(const Array& array) { return array.dtype() == DType::boolean; }

std::size_t axes_taken_by(const Index& index) {
  if (const auto* array = std::get_if<Array>(&index)) return is_mask(*array) ? array->rank() : 1;
  return std::holds_alternative<NewAxis>(index) || std::holds_alternative<Ellipsis>(index) ? 0 : 1;
}

template <class Kind>
bool is_kind(const Index& index) {
  return std::holds_alternative<Kind>(index);
}

/// The axes that an ellipsis stands for.
std::size_t axes_left_over(const Array& x, Indices indices) {
  if (std::ranges::count_if(indices, is_kind<Ellipsis>) > 1) {
    bad<IndexError>("index: there are several ellipses; give at most one");
  }
  if (std::ranges::count_if(indices, is_kind<Array>) > 1) {
    bad<IndexError>("index: there are several arrays; work out flat positions, and take() those");
  }
  std::size_t taken = 0;
  for (const Index& index : indices) taken += axes_taken_by(index);
  if (taken > x.rank()) {
    bad<IndexError>("index: there are indices for {} axes, but the shape is {}", taken,
                    to_string(x.shape()));
  }
  return x.rank() - taken;
}

/// The shape with its axes from `first` up to `last` replaced by one.
Shape with_one_axis(const Shape& shape, std::size_t first, std::size_t last, std::size_t size) {
  Shape changed = ops::axes_between(shape, 0, first);
  changed.push_back(size);
  for (std::size_t axis = last; axis < shape.size(); ++axis) changed.push_back(shape[axis]);
  return changed;
}

/// A view in which `count` axes from `from` stand at `to`.
Array with_axes_moved(const Array& x, std::size_t from, std::size_t count, std::size_t to) {
  Axes axes;
  for (std::size_t axis = 0; axis < x.rank(); ++axis) axes.push_back(static_cast<int>(axis));
  int* const first = axes.begin();
  if (to < from) std::rotate(first + to, first + from, first + from + count);
  if (to > from) std::rotate(first + from, first + from + count, first + to + count);
  return x.transpose(axes);
}

/// What is left once all but an array have been applied.
struct Selection {
  Array view;
  const Array* array = nullptr;
  /// The first axis of `view` that the array indexes.
  std::size_t axis = 0;
};

void check_index_array(const Selection& selection) {
  const Array& array = *selection.array;
  if (is_float(array.dtype())) {
    bad<IndexError>("index: an array of {} cannot be an index; give integers or a bool mask",
                    name_of(array.dtype()));
  }
  if (!is_mask(array)) return;
  const Shape masked =
      ops::axes_between(selection.view.shape(), selection.axis, selection.axis + array.rank());
  if (array.shape() != masked) {
    bad<IndexError>("index: the mask has shape {}, but the axes that it covers have {}",
                    to_string(array.shape()), to_string(masked));
  }
}

/// NumPy puts an array's axes first if other indices stand between it and an integer.
bool picks_are_apart(Indices indices) {
  const auto picks = [](const Index& index) {
    return is_kind<Array>(index) || is_kind<std::ptrdiff_t>(index);
  };
  const auto after = std::find_if_not(std::ranges::find_if(indices, picks), indices.end(), picks);
  return std::any_of(after, indices.end(), picks);
}

Selection apply_views(const Array& x, Indices indices) {
  const std::size_t left_over = axes_left_over(x, indices);
  Selection made{x};
  Array& view = made.view;
  std::size_t axis = 0;
  for (const Index& index : indices) {
    if (const auto* position = std::get_if<std::ptrdiff_t>(&index)) {
      view = view.at(*position, static_cast<int>(axis));
    } else if (const auto* range = std::get_if<Slice>(&index)) {
      view = view.slice(static_cast<int>(axis++), *range);
    } else if (const auto* array = std::get_if<Array>(&index)) {
      made.array = array;
      made.axis = std::exchange(axis, axis + axes_taken_by(index));
    } else if (is_kind<NewAxis>(index)) {
      view = view.reshape(with_one_axis(view.shape(), axis, axis, 1));
      ++axis;
    } else {
      axis += left_over;
    }
  }
  if (made.array == nullptr) return made;
  check_index_array(made);
  if (picks_are_apart(indices)) {
    view = with_axes_moved(view, std::exchange(made.axis, 0), axes_taken_by(*made.array), 0);
  }
  return made;
}

/// As in NumPy, a value may have more axes than its target if they have size 1.
Array fit_to(const Shape& shape, Array value) {
  while (value.rank() > shape.size() && value.shape()[0] == 1) value = value.at(0);
  if (ops::broadcast(value.shape(), shape) != shape) {
    bad_input("assign: a value of shape {} does not broadcast to the {} that is indexed",
              to_string(value.shape()), to_string(shape));
  }
  return value;
}

/// Values in the shape of the view, of which those at the mask's true elements are the given ones.
/// It is null if there are none.
Array spread_over_mask(const Selection& selection, const Array& values) {
  const auto& [view, mask, axis] = selection;
  const auto count = static_cast<std::size_t>(count_nonzero(*mask).to_vector<std::int64_t>()[0]);
  const Shape selected = with_one_axis(view.shape(), axis, axis + mask->rank(), count);
  const Array all = fit_to(selected, values).broadcast_to(selected);
  if (count == 0) return {};
  const Array positions = maximum(cumsum(*mask) - 1, 0).reshape(mask->shape());
  return take(all, positions, {.axis = static_cast<int>(axis)});
}

void assign_where(const Selection& selection, const Operand& value) {
  const auto& [view, mask, axis] = selection;
  const Array* const given = value.array();
  Array values;
  if (given == nullptr) {
    values = full(view.device(), {}, value.scalar(), view.dtype());
  } else {
    values = given->size() == 1 ? given->reshape({}) : spread_over_mask(selection, *given);
    if (values.is_null()) return;
    if (values.dtype() != view.dtype()) values = values.astype(view.dtype());
  }
  Shape aligned = mask->shape();
  while (axis + aligned.size() < view.rank()) aligned.push_back(1);
  where(mask->reshape(aligned), values, view, {.out = view});
}

void assign_at(const Selection& selection, const Operand& value) {
  const auto& [view, positions, axis] = selection;
  Array values = value.array() == nullptr
                     ? full(view.device(), {}, value.scalar(), view.dtype())
                     : fit_to(ops::picked_shape(view, *positions, axis), *value.array());
  if (values.dtype() != view.dtype()) values = values.astype(view.dtype());
  ops::put(view, *positions, values, axis);
}

}  // namespace

Array select(const Array& x, Indices indices) {
  const auto [view, array, axis] = apply_views(x, indices);
  if (array == nullptr) return view;
  const Options along{.axis = static_cast<int>(axis)};
  if (!is_mask(*array)) return take(view, *array, along);
  const Shape merged = with_one_axis(view.shape(), axis, axis + array->rank(), array->size());
  return compress(array->reshape({array->size()}), view.reshape(merged), along);
}

void assign(const Array& x, Indices indices, const Operand& value) {
  const Selection selection = apply_views(x, indices);
  const Array& view = selection.view;
  if (view.buffer().is_read_only())
    bad_input("assign: the array is read-only; write to its copy()");
  if (selection.array != nullptr) {
    return is_mask(*selection.array) ? assign_where(selection, value) : assign_at(selection, value);
  }
  if (value.array() == nullptr) return fill(view, value.scalar());
  const Array source = fit_to(view.shape(), *value.array());
  // Python ends `x[1:] += y` by assigning the view to itself.
  if (!ops::is_same_view(view, source)) astype(source, view.dtype(), {.out = view});
}

}  // namespace stoker
