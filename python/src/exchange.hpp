#pragma once

// Arrays and numbers to and from Python's other objects.

#include "binding.hpp"

namespace stoker::python {

struct Import {
  std::optional<Device> device{};
  Copying from_host = Copying::if_needed;
  Copying from_device = Copying::if_needed;
  /// With no `device`, host data goes to best_device() even if only another could share it.
  bool prefers_best = false;
  Protection protection = Protection::read_write;

  bool must_share() const { return from_host == Copying::never && from_device == Copying::never; }
};

/// An Array, a DLPack producer or capsule, or anything else that NumPy makes an array of.
Array to_array(std::string_view operation, nb::handle value, const Import& how);

/// The same for memory that is written to, and so must be the object's own.
inline Array to_shared_array(std::string_view operation, nb::handle value,
                             const std::optional<Device>& device) {
  return to_array(operation, value, {device, Copying::never, Copying::never});
}

/// Whether an operator should try to_array, or leave the other object to answer.
bool looks_like_operand(nb::handle value);

/// A Python bool, int or float. NumPy's scalars have types, and so are none.
std::optional<Scalar> to_scalar(nb::handle value);
bool is_numpy_scalar(nb::handle value);
/// The same, but NumPy's scalars lose their types.
std::optional<Scalar> to_any_scalar(nb::handle value);

/// Waits, and gives a NumPy array with its own memory.
nb::object to_numpy(const Array& array);

/// An object's contiguous bytes, which stay in place while this lives.
class HostBytes {
 public:
  HostBytes(nb::handle value, int flags) {
    if (PyObject_GetBuffer(value.ptr(), &view_, flags) != 0) throw nb::python_error();
  }
  HostBytes(const HostBytes&) = delete;
  HostBytes& operator=(const HostBytes&) = delete;
  ~HostBytes() { PyBuffer_Release(&view_); }

  std::span<std::byte> span() const {
    return {static_cast<std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

}  // namespace stoker::python
