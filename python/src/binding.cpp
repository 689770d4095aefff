// The module, and the conversions that several of its parts need.

#include "binding.hpp"

namespace stoker::python {

std::vector<std::string_view> quoted_words(std::string_view literal) {
  std::vector<std::string_view> words;
  for (std::size_t open = literal.find('\''); open != std::string_view::npos;) {
    const std::size_t close = literal.find('\'', open + 1);
    words.push_back(literal.substr(open + 1, close - open - 1));
    open = literal.find('\'', close + 1);
  }
  return words;
}

std::string to_text(nb::handle value) {
  const nb::str text(value);
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

std::map<std::string, std::string> to_text_map(nb::handle mapping, bool bools_as_numbers) {
  std::map<std::string, std::string> map;
  if (mapping.is_none()) return map;
  for (const nb::handle key : mapping) {
    nb::object value = mapping[key];
    if (bools_as_numbers && PyBool_Check(value.ptr())) value = nb::cast(value.is(Py_True) ? 1 : 0);
    map[to_text(key)] = to_text(value);
  }
  return map;
}

std::string class_name(nb::handle value) { return nb::inst_name(value).c_str(); }

void refuse_type(std::string_view operation, std::string_view wanted, nb::handle given) {
  throw TypeError(std::string(operation) + ": it takes " + std::string(wanted) + ", not " +
                  class_name(given));
}

nb::module_ numpy() {
  static PyObject* module =
      nullptr;  // The GIL guards it; a guarded static could deadlock with that.
  if (module == nullptr) module = nb::module_::import_("numpy").release().ptr();
  return nb::borrow<nb::module_>(module);
}

std::optional<Device> to_device(nb::handle value) {
  if (value.is_none()) return std::nullopt;
  if (const auto* given = instance<Device>(value)) return *given;
  if (!nb::isinstance<nb::str>(value)) refuse_type("device", "a Device or its name", value);
  const auto name = to_text(value);
  return unlocked([&] { return device(name); });
}

std::int64_t to_integer(nb::handle value, PyObject* too_large) {
  const Py_ssize_t result = PyNumber_AsSsize_t(value.ptr(), too_large);
  if (result == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return result;
}

std::vector<std::int64_t> to_integers(nb::handle value) {
  // An array of shape () looks like a sequence, but has no length.
  if (PySequence_Check(value.ptr()) == 0 || PySequence_Size(value.ptr()) < 0) {
    PyErr_Clear();
    return {to_integer(value)};
  }
  std::vector<std::int64_t> numbers;
  for (const nb::handle item : value) numbers.push_back(to_integer(item));
  return numbers;
}

Shown<"tuple[int, int, int] | None"> extent_object(const Extent& extent) {
  if (!extent) return {nb::none()};
  return {nb::make_tuple(extent[0], extent[1], extent[2])};
}

}  // namespace stoker::python

NB_MODULE(_core, module) {
  using namespace stoker::python;
  // Classes and functions take their `__module__` from this, and the package re-exports them all.
  module.attr("__name__") = "stoker";
  module.attr("__version__") = STOKER_VERSION;
  join_interpreter();
  bind_exceptions(module);
  bind_dtypes(module);
  bind_devices(module);
  bind_queues(module);
  bind_arrays(module);
  bind_exchange(module);
  bind_modules(module);
  bind_launching(module);
  bind_fusion(module);
  bind_operations(module);
  bind_operators();
  bind_shaping(module);
  bind_profile(module);
  nb::module_ triton = nb::steal<nb::module_>(PyModule_New("stoker.triton"));
  bind_triton(triton);
  module.attr("_triton") = triton;
  module.attr("__name__") = "stoker._core";
}
