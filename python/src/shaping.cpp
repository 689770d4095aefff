// NumPy's functions that have no row in the table: views, and what is composed of other operations.

#include <stoker/making.hpp>
#include <stoker/shaping.hpp>

#include "exchange.hpp"
#include "invocation.hpp"

namespace stoker::python {
namespace {

/// Host data is copied, as by asarray.
Array array_from(std::string_view name, nb::handle value) {
  return to_array(name, value, {.from_host = Copying::always});
}

std::optional<Axes> optional_axes(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional(to_axes(value));
}

std::optional<DType> optional_dtype(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional(to_dtype(value));
}

Scalar number_from(std::string_view name, nb::handle value) {
  const std::optional<Scalar> number = to_any_scalar(value);
  if (!number) refuse_type(name, "a number", value);
  return *number;
}

/// Binds `function` of an array and more. Where NumPy has one, a method too.
template <bool is_method, class... Parameters, class Function, class... Extras>
void add_view(nb::module_& module, const char* name, Function function, const Extras&... extras) {
  module.def(
      name,
      [name, function](ArrayLike x, Parameters... rest) {
        return function(array_from(name, x), rest...);
      },
      "x"_a, extras...);
  if constexpr (is_method) {
    bound_class<Array>().def(
        name, [function](const Array& x, Parameters... rest) { return function(x, rest...); },
        extras...);
  }
}

void bind_rearranging(nb::module_& module) {
  add_view<true, Sizes>(
      module, "squeeze", [](const Array& x, Sizes axis) { return squeeze(x, optional_axes(axis)); },
      "axis"_a = nb::none(), "A view without these axes of size 1, or else without all such.");
  add_view<false, Sizes>(
      module, "expand_dims",
      [](const Array& x, Sizes axis) { return expand_dims(x, to_axes(axis)); }, "axis"_a,
      "A view with new axes of size 1, at these positions in the result.");
  add_view<true, int, int>(module, "swapaxes", swapaxes, "axis1"_a, "axis2"_a,
                           "A view with two axes swapped.");
  add_view<false, int, int>(module, "moveaxis", moveaxis, "source"_a, "destination"_a,
                            "A view with one axis at another position.");
  add_view<false, Sizes>(
      module, "flip", [](const Array& x, Sizes axis) { return flip(x, optional_axes(axis)); },
      "axis"_a = nb::none(), "A view that runs backwards along these axes, or else along all.");
  add_view<true>(
      module, "ravel", [](const Array& x) { return unlocked([&] { return ravel(x); }); },
      "The elements in C order, with one axis. A view if they are contiguous.");
  add_view<true>(
      module, "flatten", [](const Array& x) { return unlocked([&] { return flatten(x); }); },
      "A copy of the elements in C order, with one axis.");
  add_view<true, Sizes>(
      module, "broadcast_to",
      [](const Array& x, Sizes shape) { return x.broadcast_to(to_integers(shape)); }, "shape"_a,
      "A view that repeats the elements.");
  add_view<false, Sizes>(
      module, "reshape",
      [](const Array& x, Sizes given) {
        const Shape shape = to_integers(given);
        return unlocked([&] { return x.reshape(shape); });
      },
      "shape"_a,
      "The elements in another shape, in which one size may be -1. A view where it can be.");
}

nb::object stack_arrays(nb::handle given, int axis, const nb::kwargs& keywords) {
  const nb::tuple listed(given);
  std::vector<nb::handle> items;
  for (const nb::handle item : listed) items.push_back(item);
  Invocation invocation("stack", items);
  invocation.set_options(keywords, nullptr);
  std::vector<Array> arrays;
  for (const Operand& operand : invocation.operands(true)) {
    if (operand.array() == nullptr) throw TypeError("stack: it takes arrays; use asarray");
    arrays.push_back(*operand.array());
  }
  Options options = invocation.options();
  options.axis = axis;
  Array result = unlocked([&] { return stack(arrays, options); });
  return invocation.out() ? nb::borrow(invocation.out()) : nb::cast(std::move(result));
}

template <class Make>
Array make_like(const char* name, nb::handle x, nb::handle dtype, const Make& make) {
  const Array like = array_from(name, x);
  const std::optional<DType> type = optional_dtype(dtype);
  return unlocked([&] { return make(like, type); });
}

template <class Make>
void add_like(nb::module_& module, const char* name, Make make, const char* help) {
  module.def(
      name, [name, make](ArrayLike x, DTypeLike dtype) { return make_like(name, x, dtype, make); },
      "x"_a, "dtype"_a = nb::none(), help);
}

void bind_making(nb::module_& module) {
  add_like(
      module, "empty_like", [](auto& x, auto type) { return empty_like(x, type); },
      "An array with the shape, type and device of x that is not initialised.");
  add_like(
      module, "zeros_like", [](auto& x, auto type) { return zeros_like(x, type); },
      "Zeros with the shape, type and device of x.");
  add_like(
      module, "ones_like", [](auto& x, auto type) { return ones_like(x, type); },
      "Ones with the shape, type and device of x.");
  module.def(
      "full_like",
      [](ArrayLike x, Like<"float"> given, DTypeLike dtype) {
        const Scalar value = number_from("full_like", given);
        return make_like("full_like", x, dtype,
                         [&](auto& like, auto type) { return full_like(like, value, type); });
      },
      "x"_a, "fill_value"_a, "dtype"_a = nb::none(),
      "One value, with the shape, type and device of x.");
  module.def(
      "linspace",
      [](double start, double stop, std::int64_t count, bool endpoint, DTypeLike dtype,
         DeviceLike given) {
        const Device device = device_or_best(given);
        const DType type = optional_dtype(dtype).value_or(DType::float64);
        return unlocked([&] { return linspace(device, start, stop, count, endpoint, type); });
      },
      "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true, nb::kw_only(), "dtype"_a = nb::none(),
      "device"_a = nb::none(), "Evenly spaced values from start to stop.");
}

}  // namespace

void bind_shaping(nb::module_& module) {
  bind_rearranging(module);
  bind_making(module);
  const std::string signature =
      "def stack(arrays: collections.abc.Iterable[stoker.typing.ArrayLike], axis: int = 0, *, "
      "out: stoker.typing.ArrayLike | None = None, " +
      std::string(placement_hints) + ") -> Array";
  module.def("stack", stack_arrays, "arrays"_a, "axis"_a = 0, "options"_a,
             nb::sig(signature.c_str()), "Joins arrays of one shape along a new axis.");
}

}  // namespace stoker::python
