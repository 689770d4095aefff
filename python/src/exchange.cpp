// The functions that take other libraries' arrays, and the protocols by which those take ours.

#include "exchange.hpp"

#include <dlpack/dlpack.h>
#include <nanobind/stl/pair.h>

#include <type_traits>

namespace stoker::python {
namespace {

using Pair = std::pair<int, int>;
using NumPyArray = Shown<"stoker.typing.NumPyArray">;

Copying to_copying(std::optional<bool> copy, Copying otherwise = Copying::if_needed) {
  if (!copy) return otherwise;
  return *copy ? Copying::always : Copying::never;
}

template <class Managed>
nb::object make_capsule(Managed* tensor) {
  static constexpr const char* name =
      std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";
  PyObject* const capsule = PyCapsule_New(tensor, name, [](PyObject* self) {
    // A consumer renames it, and then runs the deleter itself.
    if (PyCapsule_IsValid(self, name) == 0) return;
    auto* const unused = static_cast<Managed*>(PyCapsule_GetPointer(self, name));
    unused->deleter(unused);
  });
  if (capsule != nullptr) return nb::steal(capsule);
  tensor->deleter(tensor);
  throw nb::python_error();
}

Shown<"typing.Any"> export_array(const Array& array, std::optional<std::intptr_t> stream,
                                 std::optional<Pair> max_version, std::optional<Pair> device,
                                 std::optional<bool> copy) {
  ExportOptions options{.stream = stream, .copy = to_copying(copy)};
  if (device) options.device = {device->first, device->second};
  try {
    if (max_version && max_version->first >= 1) {
      return {make_capsule(unlocked([&] { return to_dlpack(array, options); }))};
    }
    return {make_capsule(unlocked([&] { return to_legacy_dlpack(array, options); }))};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unsupported) throw nb::buffer_error(error.what());
    throw;
  }
}

Shown<"dict[str, typing.Any]"> cuda_array_interface(const Array& array) {
  if (dlpack_device(array.device()).type != kDLCUDA) {
    throw nb::attribute_error("only an array on a CUDA device has __cuda_array_interface__");
  }
  // Some consumers ignore `stream`, so the default one, which those use, is made to wait.
  const std::uintptr_t address = unlocked([&] {
    DLManagedTensorVersioned* const tensor = to_dlpack(array, {.copy = Copying::never});
    const auto first = reinterpret_cast<std::uintptr_t>(tensor->dl_tensor.data);
    tensor->deleter(tensor);
    return first;
  });
  Strides strides = array.strides();
  for (std::ptrdiff_t& stride : strides) stride *= static_cast<int>(size_of(array.dtype()));
  nb::dict interface;
  interface["version"] = 3;
  interface["shape"] = as_tuple(array.shape());
  interface["strides"] = array.is_contiguous() ? nb::none() : as_tuple(strides).value;
  interface["typestr"] = numpy_dtype(array.dtype()).attr("str");
  interface["data"] = nb::make_tuple(address, array.buffer().is_read_only());
  interface["stream"] = 1;
  return {interface};
}

void copy_to_host(const Array& array, nb::handle host) {
  const HostBytes bytes(host, PyBUF_WRITABLE);
  unlocked([&] { array.copy_bytes_to(bytes.span()); });
}

void copy_to_numpy(const Array& array, Like<"stoker.typing.NumPyArray"> out) {
  if (!nb::isinstance(out, numpy().attr("ndarray"))) refuse_type("copy_to", "a NumPy array", out);
  if (!numpy_dtype(array.dtype()).equal(out.attr("dtype"))) {
    throw TypeError("copy_to: the array is " + std::string(name_of(array.dtype())) +
                    " but the output is " + to_text(out.attr("dtype")));
  }
  copy_to_host(array, out);
}

NumPyArray convert_for_numpy(nb::pointer_and_handle<Array> self, DTypeLike dtype,
                             std::optional<bool> copy) {
  nb::object host;
  if (copy == false) {
    if (!self.p->device().properties().host_pointers) {
      throw Error(ErrorCode::bad_input, "__array__: " + self.p->device().id() +
                                            " cannot share memory with NumPy; allow a copy");
    }
    nb::dict keywords;
    keywords["copy"] = false;
    host = call(numpy().attr("from_dlpack"), nb::make_tuple(self.h), keywords);
  } else {
    host = to_numpy(*self.p);
  }
  if (dtype.is_none()) return {host};
  const nb::object may_copy = copy == false ? nb::cast(false) : nb::none();
  return {numpy().attr("asarray")(host, nb::handle(dtype), "copy"_a = may_copy)};
}

Array make_array(ArrayLike values, DTypeLike dtype, DeviceLike device, std::optional<bool> copy) {
  const Import how{to_device(device), to_copying(copy, Copying::always), to_copying(copy)};
  if (dtype.is_none()) return to_array("asarray", values, how);
  const DType wanted = to_dtype(dtype);
  nb::object source = nb::borrow(values);
  // On the host, large integers stay exact, and the device needs no float64.
  const bool on_host =
      !nb::hasattr(values, "__dlpack__") || nb::isinstance(values, numpy().attr("ndarray"));
  if (on_host && copy != false && looks_like_operand(values) && wanted != DType::bfloat16) {
    source = call(numpy().attr("asarray"), nb::make_tuple(source, numpy_dtype(wanted)));
  }
  Array array = to_array("asarray", source, how);
  if (array.dtype() == wanted) return array;
  if (copy == false) throw Error(ErrorCode::bad_input, "asarray: another dtype needs a copy");
  return unlocked([&] { return array.astype(wanted); });
}

Array share_array(Like<"stoker.typing.SupportsDLPack"> tensor, DeviceLike device,
                  std::optional<bool> copy) {
  if (PyCapsule_CheckExact(tensor.ptr()) == 0 && !nb::hasattr(tensor, "__dlpack__")) {
    refuse_type("from_dlpack", "an object with __dlpack__", tensor);
  }
  return to_array("from_dlpack", tensor, {to_device(device), to_copying(copy), to_copying(copy)});
}

}  // namespace

nb::object to_numpy(const Array& array) {
  nb::object host = call(numpy().attr("empty"),
                         nb::make_tuple(as_tuple(array.shape()), numpy_dtype(array.dtype())));
  copy_to_host(array, host);
  return host;
}

void bind_exchange(nb::module_& module) {
  module.def("asarray", make_array, "values"_a, "dtype"_a = nb::none(), nb::kw_only(),
             "device"_a = nb::none(), "copy"_a = nb::none(), R"(An Array of these values.

Host data is copied to `device`, by default the best, unless `copy` is False. What is already on
that device is shared, unless `copy` is True.)");
  module.def("from_dlpack", share_array, "tensor"_a, nb::kw_only(), "device"_a = nb::none(),
             "copy"_a = nb::none(), R"(An Array that shares a tensor's memory, and follows its work.

It is a copy only if `copy` is True, or is None and no device can share the memory.)");

  bound_class<Array>()
      .def(
          "numpy", [](const Array& self) { return NumPyArray{to_numpy(self)}; },
          "Waits, and gives a copy on the host.")
      .def("copy_to", copy_to_numpy, "out"_a,
           "Waits, and copies to a contiguous NumPy array of the same type and size.")
      .def("__array__", convert_for_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack__", export_array, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__",
           [](const Array& self) {
             const DlpackDevice place = dlpack_device(self.device());
             return Pair{place.type, place.id};
           })
      .def_prop_ro("__cuda_array_interface__", cuda_array_interface);
}

}  // namespace stoker::python
