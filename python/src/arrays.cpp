// The class Array: its layout, views, indexing and values. Operations are added from the table.

#include <nanobind/stl/filesystem.h>

#include <stoker/indexing.hpp>
#include <stoker/npy.hpp>

#include "exchange.hpp"

namespace stoker::python {
namespace {

using Key = Like<"stoker.typing.Key">;

Index to_index(const Array& array, nb::handle item) {
  if (item.is_none()) return NewAxis{};
  if (item.is(Py_Ellipsis)) return Ellipsis{};
  if (PySlice_Check(item.ptr())) {
    // Where a bound is None, this gives one that is past the end.
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(item.ptr(), &start, &stop, &step) != 0) throw nb::python_error();
    return Slice{start, stop, step};
  }
  const bool is_number =
      PyLong_Check(item.ptr()) ||
      (instance<Array>(item) == nullptr && nb::isinstance(item, numpy().attr("integer")));
  if (is_number && !PyBool_Check(item.ptr())) return to_integer(item, PyExc_IndexError);
  if (!looks_like_operand(item)) {
    throw IndexError("index: it takes integers, slices, None, ... and an array, not " +
                     class_name(item));
  }
  // NumPy would give an empty list a float type.
  if (PyList_Check(item.ptr()) && nb::len(item) == 0) {
    return unlocked([&] { return empty(array.device(), {0}, DType::int64); });
  }
  return to_array("index", item, {.device = array.device(), .from_device = Copying::never});
}

std::vector<Index> to_indices(const Array& array, nb::handle key) {
  if (!PyTuple_Check(key.ptr())) return {to_index(array, key)};
  std::vector<Index> indices;
  for (const nb::handle item : key) indices.push_back(to_index(array, item));
  return indices;
}

void set_items(const Array& self, Key key, ArrayLike value) {
  const std::vector<Index> indices = to_indices(self, key);
  if (const std::optional<Scalar> number = to_any_scalar(value)) {
    return unlocked([&] { assign(self, indices, *number); });
  }
  // A list's numbers take the array's type, so one that does not fit it is refused.
  nb::object source = nb::borrow(value);
  if ((PyList_Check(value.ptr()) || PyTuple_Check(value.ptr())) && self.dtype() != DType::bfloat16)
    source = call(numpy().attr("asarray"), nb::make_tuple(source, numpy_dtype(self.dtype())));
  const Array values =
      to_array("assign", source, {.device = self.device(), .from_device = Copying::never});
  unlocked([&] { assign(self, indices, values); });
}

/// NumPy takes `x.reshape(2, 3)` and `x.reshape((2, 3))`.
std::vector<std::int64_t> spread_integers(const nb::args& arguments) {
  return to_integers(arguments.size() == 1 ? arguments[0] : nb::handle(arguments));
}

Array transposed(const Array& self, const nb::args& given) {
  if (given.empty() || given[0].is_none()) return self.transpose();
  return self.transpose(to_axes(given.size() == 1 ? given[0] : nb::handle(given)));
}

/// For Python's own numbers and text, which need no bfloat16 in NumPy.
nb::object readable(const Array& array) {
  if (array.dtype() != DType::bfloat16) return to_numpy(array);
  return to_numpy(unlocked([&] { return array.astype(DType::float32); }));
}

Shown<"typing.Any"> only_item(const Array& array) {
  if (array.size() != 1) {
    throw Error(ErrorCode::bad_input, "an array of shape " + to_string(array.shape()) +
                                          " is not one value; use any(), all() or an index");
  }
  return {readable(array).attr("item")()};
}

std::string describe(const Array& array) {
  constexpr std::size_t most_fetched = 1 << 20;
  std::string values = "shape=" + to_string(array.shape());
  if (array.size() != 0 && array.size() <= most_fetched) {
    values = nb::cast<std::string>(
        numpy().attr("array2string")(readable(array), "separator"_a = ", ", "prefix"_a = "Array("));
  }
  return "Array(" + values + ", dtype=" + std::string(name_of(array.dtype())) + ", device='" +
         array.device().id() + "')";
}

std::size_t length(const Array& array) {
  if (array.rank() == 0) throw TypeError("an array of shape () has no length");
  return array.shape()[0];
}

void bind_layout(nb::class_<Array>& type) {
  type.def(
          "__init__",
          [](Array* self, const Buffer& buffer, DTypeLike dtype, Sizes shape, Sizes strides,
             std::size_t offset) {
            const DType element = to_dtype(dtype);
            const Shape sizes = to_integers(shape);
            const Strides steps = strides.is_none() ? Array(buffer, element, sizes).strides()
                                                    : Strides(to_integers(strides));
            new (self) Array(buffer, element, sizes, steps, offset);
          },
          "buffer"_a, "dtype"_a, "shape"_a, "strides"_a = nb::none(), "offset"_a = 0,
          "A view of a buffer. Strides and offset count elements.")
      .def_prop_ro("device", &Array::device)
      .def_prop_ro("dtype", &Array::dtype)
      .def_prop_ro("shape", [](const Array& self) { return as_tuple(self.shape()); })
      .def_prop_ro(
          "strides", [](const Array& self) { return as_tuple(self.strides()); },
          "In elements, as in PyTorch and DLPack; NumPy's are in bytes.")
      .def_prop_ro("rank", &Array::rank)
      .def_prop_ro("ndim", &Array::rank)
      .def_prop_ro("size", &Array::size)
      .def_prop_ro("itemsize", [](const Array& self) { return size_of(self.dtype()); })
      .def_prop_ro("nbytes", [](const Array& self) { return self.size() * size_of(self.dtype()); })
      .def_prop_ro("is_contiguous", &Array::is_contiguous)
      .def_prop_ro(
          "buffer", [](const Array& self) { return self.buffer(); },
          "The bytes from the lowest element to the highest.")
      .def_prop_ro("offset", &Array::offset, "Elements from the start of `buffer` to the first.");
}

void bind_views(nb::class_<Array>& type) {
  type.def_prop_ro(
          "T", [](const Array& self) { return self.transpose(); }, "A view with the axes reversed.")
      .def("transpose", transposed,
           nb::sig("def transpose(self, *axes: stoker.typing.Sizes) -> Array"),
           "A view with the axes in this order, or reversed.")
      .def(
          "reshape",
          [](const Array& self, const nb::args& given) {
            const Shape shape = spread_integers(given);
            return unlocked([&] { return self.reshape(shape); });
          },
          nb::sig("def reshape(self, *shape: stoker.typing.Sizes) -> Array"),
          "The elements in another shape, in which one size may be -1. A view where it can be.")
      .def(
          "to_device",
          [](const Array& self, DeviceLike given) {
            const Device device = device_or_best(given);
            return unlocked([&] { return self.to_device(device); });
          },
          "device"_a, "This array if it is on `device`, and otherwise a copy there.")
      .def(
          "__getitem__",
          [](const Array& self, Key key) {
            const std::vector<Index> indices = to_indices(self, key);
            return unlocked([&] { return select(self, indices); });
          },
          nb::arg().none())
      .def("__setitem__", set_items, nb::arg().none(), nb::arg())
      .def("__len__", length)
      .def("__iter__", [](nb::pointer_and_handle<Array> self) {
        const nb::object positions = nb::builtins()["range"](length(*self.p));
        return Shown<"collections.abc.Iterator[Array]">{
            nb::builtins()["map"](self.h.attr("__getitem__"), positions)};
      });
}

void bind_values(nb::class_<Array>& type) {
  type.def("item", only_item, "Waits, and gives the only element as a Python number.")
      .def(
          "tolist",
          [](const Array& self) { return Shown<"typing.Any">{readable(self).attr("tolist")()}; },
          "Waits, and gives the elements in nested lists.")
      .def("__bool__", [](const Array& self) { return nb::bool_(only_item(self).value); })
      .def("__int__", [](const Array& self) { return nb::int_(only_item(self).value); })
      .def("__float__", [](const Array& self) { return nb::float_(only_item(self).value); })
      .def("__index__",
           [](const Array& self) {
             if (self.rank() == 0 && is_integer(self.dtype()))
               return nb::int_(only_item(self).value);
             throw TypeError("only an integer array of shape () can stand for an integer");
           })
      .def("__format__",
           [](const Array& self, const nb::str& how) {
             return nb::str(readable(self).attr("__format__")(how));
           })
      .def("__str__", [](const Array& self) { return nb::str(readable(self)); })
      .def("__repr__", describe)
      .def("__reduce__", [](const Array& self) {
        const nb::object remake = nb::module_::import_("stoker._pickling").attr("remake");
        return nb::make_tuple(remake, nb::make_tuple(to_numpy(self), self.device().id()));
      });
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::class_<Array> type(module, "Array", nb::is_final(),
                         R"(Elements of one type on a device, with NumPy's rules.

Operations queue their work and return, and reading on the host waits. Views share the storage.)");
  bind_layout(type);
  bind_views(type);
  bind_values(type);

  module.def(
      "empty",
      [](Sizes shape, DTypeLike dtype, DeviceLike given) {
        const Device device = device_or_best(given);
        const Shape sizes = to_integers(shape);
        const DType element = dtype.is_none() ? DType::float64 : to_dtype(dtype);
        return unlocked([&] { return empty(device, sizes, element); });
      },
      "shape"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "An array that is not initialised.");
  module.def(
      "load_npy",
      [](const std::filesystem::path& path, DeviceLike given) {
        const Device device = device_or_best(given);
        return unlocked([&] { return load_npy(device, path); });
      },
      "path"_a, nb::kw_only(), "device"_a = nb::none(), "Reads a .npy file a piece at a time.");
  module.def("save_npy", &save_npy, "path"_a, "array"_a, without_gil,
             "Waits, and saves it. An existing file is replaced whole or left as it was.");
}

}  // namespace stoker::python
