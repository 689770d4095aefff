#pragma once

// What all files of the binding share: the kinds of parameter, and how they become C++ values.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>
#include <stoker/dlpack.hpp>
#include <stoker/operation.hpp>

#include "interpreter.hpp"

namespace stoker::python {

using namespace nb::literals;

template <std::size_t Size>
struct Text {
  constexpr Text(const char (&literal)[Size]) { std::copy_n(literal, Size, text); }
  char text[Size]{};
};

/// Any object, shown in signatures as this type. The function that takes it converts it, and so
/// can say what is wrong, where nanobind would only list the signature.
template <Text hint>
struct Like : nb::handle {
  static constexpr auto Name = nb::detail::const_name(hint.text);
  static bool check_(nb::handle /*object*/) { return true; }

  using nb::handle::handle;
  Like(nb::handle object) : nb::handle(object) {}
};

using ArrayLike = Like<"stoker.typing.ArrayLike">;
using DTypeLike = Like<"stoker.typing.DTypeLike">;
using DeviceLike = Like<"Device | str">;
using Sizes = Like<"stoker.typing.Sizes">;
using Constants = Like<"collections.abc.Mapping[str, object]">;

/// A result, shown in signatures as this type.
template <Text hint>
struct Shown {
  nb::object value;
};

/// The words between quotes in a Literal.
std::vector<std::string_view> quoted_words(std::string_view literal);

/// Python's `str(value)`.
std::string to_text(nb::handle value);
/// C has no `True`, whereas Triton's constants are as Python prints them.
std::map<std::string, std::string> to_text_map(nb::handle mapping, bool bools_as_numbers);
std::string class_name(nb::handle value);
[[noreturn]] void refuse_type(std::string_view operation, std::string_view wanted,
                              nb::handle given);

DType to_dtype(nb::handle value);
nb::object dtype_object(DType dtype);
nb::object numpy_dtype(DType dtype);
nb::module_ numpy();

/// Nothing for None.
std::optional<Device> to_device(nb::handle value);
inline Device device_or_best(nb::handle value) {
  const std::optional<Device> device = to_device(value);
  return device ? *device : unlocked([] { return best_device(); });
}

std::int64_t to_integer(nb::handle value, PyObject* too_large = PyExc_OverflowError);
/// One integer, or a sequence of them.
std::vector<std::int64_t> to_integers(nb::handle value);
/// The same as axes. One that is too large for an int stays out of range.
inline Axes to_axes(nb::handle value) {
  std::vector<std::int64_t> axes = to_integers(value);
  for (std::int64_t& axis : axes) axis = std::clamp<std::int64_t>(axis, INT32_MIN, INT32_MAX);
  return axes;
}

template <class Range>
Shown<"tuple[int, ...]"> as_tuple(const Range& numbers) {
  nb::list list;
  for (const auto number : numbers) list.append(number);
  return {nb::tuple(list)};
}
Shown<"tuple[int, int, int] | None"> extent_object(const Extent& extent);

/// The C++ object within, or null if `value` is not exactly such an instance.
template <class T>
const T* instance(nb::handle value) {
  static const nb::handle type = nb::type<T>();
  return value.type().is(type) && nb::inst_ready(value) ? nb::inst_ptr<T>(value) : nullptr;
}

void bind_exceptions(nb::module_& module);
void bind_dtypes(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_queues(nb::module_& module);
void bind_modules(nb::module_& module);
void bind_launching(nb::module_& module);
void bind_triton(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_exchange(nb::module_& module);
void bind_fusion(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_operators();
void bind_shaping(nb::module_& module);
void bind_profile(nb::module_& module);

/// The class that an earlier function bound, for adding more to it.
template <class T>
nb::class_<T> bound_class() {
  return nb::borrow<nb::class_<T>>(nb::type<T>());
}

}  // namespace stoker::python

namespace nanobind::detail {

template <stoker::python::Text hint>
struct type_caster<stoker::python::Shown<hint>> {
  NB_TYPE_CASTER(stoker::python::Shown<hint>, const_name(hint.text))

  static handle from_cpp(Value result, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return result.value.release();
  }
};

template <>
struct type_caster<stoker::DType> {
  NB_TYPE_CASTER(stoker::DType, const_name("stoker.DType"))

  static handle from_cpp(Value dtype, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return stoker::python::dtype_object(dtype).release();
  }
};

template <class Enum, stoker::python::Text literal>
struct named_enum_caster {
  NB_TYPE_CASTER(Enum, const_name(literal.text))

  static auto names() { return stoker::python::quoted_words(literal.text); }

  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept {
    make_caster<std::string_view> name;
    if (!name.from_python(source, flags, cleanup)) return false;
    const auto known = names();
    const auto found = std::ranges::find(known, name.value);
    if (found != known.end()) value = static_cast<Enum>(found - known.begin());
    return found != known.end();
  }

  static handle from_cpp(Enum given, rv_policy policy, cleanup_list* cleanup) noexcept {
    const std::string_view name = names()[static_cast<std::size_t>(given)];
    return make_caster<std::string_view>::from_cpp(name, policy, cleanup);
  }
};

}  // namespace nanobind::detail

/// In Python an enum is a string. `names` are those of its values, in order.
#define STOKER_NAMED_ENUM(Enum, names)               \
  template <>                                        \
  struct nanobind::detail::type_caster<stoker::Enum> \
      : named_enum_caster<stoker::Enum, "typing.Literal[" names "]"> {}

STOKER_NAMED_ENUM(MemoryKind, "'device', 'host', 'shared'");
STOKER_NAMED_ENUM(Language, "'opencl_c', 'cuda', 'ptx', 'cubin', 'spirv'");
