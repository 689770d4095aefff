#include <array>

#include "binding.hpp"

namespace stoker::python {
namespace {

/// DType as a class. There is one object for each type.
struct DTypeObject {
  DType value;
};

constexpr std::size_t dtype_count = static_cast<std::size_t>(DType::float64) + 1;
std::array<nb::handle, dtype_count> dtype_objects;
/// Each is made on first use, so that importing Stoker does not import NumPy.
std::array<nb::handle, dtype_count> numpy_dtypes;

bool equals_dtype(const DTypeObject& self, nb::handle other) {
  try {
    return to_dtype(other) == self.value;
  } catch (const TypeError&) {
    return false;
  }
}

std::string numpy_name_of(nb::handle value) {
  try {
    return nb::cast<std::string>(numpy().attr("dtype")(value).attr("name"));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError) && !error.matches(PyExc_ValueError)) throw;
    // parse_dtype then lists the names.
    if (nb::isinstance<nb::str>(value)) return to_text(value);
    refuse_type("dtype", "a Stoker, NumPy or PyTorch type, or its name", value);
  }
}

}  // namespace

DType to_dtype(nb::handle value) {
  if (const auto* own = instance<DTypeObject>(value)) return own->value;
  if (value.is_none()) refuse_type("dtype", "a type", value);
  const bool is_name = nb::isinstance<nb::str>(value);
  const std::string text = is_name ? to_text(value) : "";
  for (std::size_t index = 0; index < dtype_count; ++index) {
    const auto dtype = static_cast<DType>(index);
    if (is_name ? text == name_of(dtype) : value.is(numpy_dtypes[index])) return dtype;
  }
  if (nb::hasattr(value, "is_floating_point") && to_text(value).starts_with("torch.")) {
    return parse_dtype(to_text(value).substr(std::size("torch")));
  }
  return parse_dtype(numpy_name_of(value));
}

nb::object dtype_object(DType dtype) {
  return nb::borrow(dtype_objects[static_cast<std::size_t>(dtype)]);
}

nb::object numpy_dtype(DType dtype) {
  nb::handle& known = numpy_dtypes[static_cast<std::size_t>(dtype)];
  if (known) return nb::borrow(known);
  if (dtype == DType::bfloat16 && !nb::steal(PyImport_ImportModule("ml_dtypes"))) {
    PyErr_Clear();
    throw TypeError("NumPy has no bfloat16; install ml_dtypes, or convert with astype('float32')");
  }
  known = numpy().attr("dtype")(name_of(dtype)).release();
  return nb::borrow(known);
}

void bind_dtypes(nb::module_& module) {
  const auto name = [](const DTypeObject& self) { return name_of(self.value); };
  nb::class_<DTypeObject>(module, "DType", nb::is_final(),
                          "The type of an element. It equals its name and NumPy's dtype.")
      .def_prop_ro("name", name, "NumPy's name for it.")
      .def_prop_ro(
          "itemsize", [](const DTypeObject& self) { return size_of(self.value); },
          "Bytes per element.")
      .def_prop_ro(
          "dtype", [](const DTypeObject& self)->Shown<"numpy.dtype[typing.Any]"> {
            return {numpy_dtype(self.value)};
          },
          "NumPy's dtype, through which NumPy takes this object as one.")
      .def("__eq__", equals_dtype, nb::arg().none())
      .def("__hash__",
           [](const DTypeObject& self) { return nb::hash(nb::cast(name_of(self.value))); })
      .def("__str__", name)
      .def("__repr__",
           [](const DTypeObject& self) { return "stoker." + std::string(name_of(self.value)); })
      .def("__reduce__", [](const DTypeObject& self) {
        return self.value == DType::boolean ? "bool_" : name_of(self.value);
      });
  for (std::size_t index = 0; index < dtype_count; ++index) {
    const auto dtype = static_cast<DType>(index);
    dtype_objects[index] = nb::cast(DTypeObject{dtype}).release();
    const std::string known_as(dtype == DType::boolean ? "bool_" : name_of(dtype));
    module.attr(known_as.c_str()) = dtype_objects[index];
  }
  module.def(
      "promote_types",
      [](DTypeLike a, DTypeLike b) { return promote_types(to_dtype(a), to_dtype(b)); }, "a"_a,
      "b"_a, "The smallest type that holds both.");
}

}  // namespace stoker::python
