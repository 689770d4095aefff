// Other libraries' objects as arrays and numbers.

#include <dlpack/dlpack.h>
#include <nanobind/stl/pair.h>

#include "exchange.hpp"

namespace stoker::python {
namespace {

ImportOptions options_for(const Import& how, DlpackDevice place) {
  if (device_of(place)) return {how.device, how.from_device};
  return {!how.device && how.prefers_best ? best_device() : how.device, how.from_host};
}

template <class Managed>
Array consume_capsule(nb::handle capsule, const char* name, const char* used, const Import& how) {
  auto* const tensor = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), name));
  // Only the header of another major version can be read, and from_dlpack refuses it.
  bool is_readable = true;
  if constexpr (requires { tensor->version; }) is_readable = tensor->version.major == 1;
  const DLDevice place = is_readable ? tensor->dl_tensor.device : DLDevice{kDLCPU, 0};
  if constexpr (requires { tensor->flags; }) {
    if (is_readable && how.must_share() && (tensor->flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0) {
      throw Error(ErrorCode::bad_input,
                  "from_dlpack: the object gave a copy, and not its own memory; pass an Array");
    }
  }
  const std::function<void()> release = from_any_thread([tensor] {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  });
  PyCapsule_SetName(capsule.ptr(), used);
  return unlocked([&] {
    ImportOptions options;
    try {
      options = options_for(how, {place.device_type, place.device_id});
    } catch (const Error&) {
      release();
      throw;
    }
    options.on_release = release;
    options.protection = how.protection;
    return from_dlpack(tensor, options);
  });
}

Array import_capsule(nb::handle capsule, const Import& how) {
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
    return consume_capsule<DLManagedTensorVersioned>(capsule, "dltensor_versioned",
                                                     "used_dltensor_versioned", how);
  }
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) {
    return consume_capsule<DLManagedTensor>(capsule, "dltensor", "used_dltensor", how);
  }
  if (PyCapsule_CheckExact(capsule.ptr()) == 0) refuse_type("from_dlpack", "a capsule", capsule);
  throw Error(ErrorCode::bad_input,
              "from_dlpack: the capsule holds no tensor, or has been used; each serves only once");
}

/// For a device that Stoker shares nothing with, such as one under ROCm or oneAPI.
Array import_through_host(nb::handle producer, DlpackDevice place, const Import& how) {
  if (how.from_device == Copying::never || (how.from_device == Copying::if_needed && !how.device)) {
    const std::string message = "from_dlpack: the tensor is on a device of DLPack's type " +
                                std::to_string(place.type) +
                                "; copy it with from_dlpack(tensor, copy=True)";
    throw nb::buffer_error(message.c_str());
  }
  nb::dict keywords;
  keywords["max_version"] = nb::make_tuple(1, 0);
  keywords["dl_device"] = nb::make_tuple(static_cast<int>(kDLCPU), 0);
  keywords["copy"] = true;
  return import_capsule(call(producer.attr("__dlpack__"), {}, keywords),
                        {.device = how.device, .from_host = Copying::always});
}

/// JAX's arrays must never change, but its tensors do not say so.
bool is_immutable(nb::handle producer) {
  const std::string module = to_text(producer.type().attr("__module__"));
  const std::string_view package = std::string_view(module).substr(0, module.find('.'));
  return package == "jax" || package == "jaxlib";
}

Array import_producer(nb::handle producer, Import how) {
  if (is_immutable(producer)) how.protection = Protection::read_only;
  const std::vector<std::int64_t> numbers = to_integers(call(producer.attr("__dlpack_device__")));
  if (numbers.size() != 2) throw TypeError("from_dlpack: __dlpack_device__ must give two integers");
  const DlpackDevice place{static_cast<int>(numbers[0]), static_cast<int>(numbers[1])};
  if (!is_importable(place)) return import_through_host(producer, place, how);
  nb::dict keywords;
  if (const auto stream = unlocked([&] { return dlpack_stream(place); })) {
    keywords["stream"] = *stream;
  }
  keywords["max_version"] = nb::make_tuple(1, 0);
  nb::object capsule;
  try {
    capsule = call(producer.attr("__dlpack__"), {}, keywords);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  if (!capsule) {
    nb::del(keywords["max_version"]);  // The producer is older than DLPack 1.
    capsule = call(producer.attr("__dlpack__"), {}, keywords);
  }
  return import_capsule(capsule, how);
}

/// NumPy's own export refuses bfloat16, the other byte order and unaligned fields.
Array import_numpy(std::string_view operation, nb::handle given, Import how) {
  // What `__array__` gives may be a view of a temporary, to which writes would be lost.
  nb::dict keywords;
  if (how.must_share() && nb::hasattr(given, "__array__")) keywords["copy"] = false;
  nb::object host = call(numpy().attr("asarray"), nb::make_tuple(given), keywords);
  const nb::object type = host.attr("dtype");
  const auto kind = nb::cast<std::string>(type.attr("kind"));
  if (!host.is(given) && kind.find_first_of("OSU") != std::string::npos) {
    refuse_type(operation, "arrays and numbers", given);
  }
  const bool is_usual = kind.find_first_of("biuf") != std::string::npos &&
                        nb::cast<std::size_t>(type.attr("itemsize")) <= sizeof(double);
  const bool is_bfloat16 = !is_usual && to_dtype(type) == DType::bfloat16;
  const bool is_plain =
      nb::cast<bool>(type.attr("isnative")) && nb::cast<bool>(host.attr("flags").attr("aligned"));
  if (!is_plain) host = call(host.attr("astype"), nb::make_tuple(type.attr("newbyteorder")("=")));
  // A temporary is copied, since sharing makes every later use wait.
  if (!host.is(given) && nb::cast<bool>(host.attr("flags").attr("owndata"))) {
    if (how.from_host == Copying::never) {
      throw Error(ErrorCode::bad_input, std::string(operation) + ": this " + class_name(given) +
                                            " has no memory that can be shared; pass an Array");
    }
    how.from_host = Copying::always;
  }
  if (!is_bfloat16) return import_producer(host, how);
  const Array bits = import_producer(host.attr("view")("uint16"), how);
  return {bits.buffer(), DType::bfloat16, bits.shape(), bits.strides(), bits.offset()};
}

Array move_array(std::string_view operation, const Array& array, const Import& how) {
  const Device device = how.device.value_or(array.device());
  if (device == array.device()) return how.from_device == Copying::always ? array.copy() : array;
  if ((is_host_tensor(array) ? how.from_host : how.from_device) == Copying::never) {
    throw Error(ErrorCode::bad_input, std::string(operation) + ": an array is on " +
                                          array.device().id() + ", not " + device.id() +
                                          "; move it with to_device");
  }
  return array.to_device(device);
}

}  // namespace

Array to_array(std::string_view operation, nb::handle value, const Import& how) {
  if (const auto* own = instance<Array>(value)) {
    return unlocked([&] { return move_array(operation, *own, how); });
  }
  if (PyCapsule_CheckExact(value.ptr()) != 0) return import_capsule(value, how);
  if (nb::hasattr(value, "__dlpack__") && !nb::isinstance(value, numpy().attr("ndarray"))) {
    return import_producer(value, how);
  }
  return import_numpy(operation, value, how);
}

bool looks_like_operand(nb::handle value) {
  PyObject* const object = value.ptr();
  return PyLong_Check(object) || PyFloat_Check(object) || PyList_Check(object) ||
         PyTuple_Check(object) || nb::hasattr(value, "__dlpack__") ||
         nb::hasattr(value, "__array__");
}

bool is_numpy_scalar(nb::handle value) { return nb::isinstance(value, numpy().attr("generic")); }

std::optional<Scalar> to_scalar(nb::handle value) {
  PyObject* const object = value.ptr();
  if (PyBool_Check(object)) return object == Py_True;
  if (PyFloat_CheckExact(object)) return PyFloat_AsDouble(object);
  if (!PyLong_Check(object)) return std::nullopt;
  int overflow = 0;
  const std::int64_t small = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow == 0) return small;
  const std::uint64_t large = PyLong_AsUnsignedLongLong(object);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_SetString(PyExc_OverflowError, "an integer does not fit in 64 bits; give it as a float");
  throw nb::python_error();
}

std::optional<Scalar> to_any_scalar(nb::handle value) {
  if (const std::optional<Scalar> plain = to_scalar(value)) return plain;
  return is_numpy_scalar(value) ? to_scalar(value.attr("item")()) : std::nullopt;
}

}  // namespace stoker::python
