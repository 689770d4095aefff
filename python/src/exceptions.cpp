// Stoker's errors as Python's exceptions.

#include <array>
#include <stoker/error.hpp>

#include "binding.hpp"

namespace stoker::python {
namespace {

/// By ErrorCode, and then the two kinds of bad input that have classes of their own.
std::array<nb::handle, 9> exception_types;

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  // A message may quote a file's bytes, which need not be UTF-8.
  const auto text = [](const Error& error) {
    const std::string message = error.what();
    return nb::steal(PyUnicode_DecodeUTF8(message.c_str(), std::ssize(message), "replace"));
  };
  const auto raise = [&](std::size_t kind, const Error& error) {
    PyErr_SetObject(exception_types.at(kind).ptr(), text(error).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const FileError& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.number(), text(error)).ptr());
  } catch (const IndexError& error) {
    raise(7, error);
  } catch (const TypeError& error) {
    raise(8, error);
  } catch (const Error& error) {
    raise(static_cast<std::size_t>(error.code()), error);
  }
}

}  // namespace

void bind_exceptions(nb::module_& module) {
  const auto add = [&](const char* name, const nb::tuple& bases, const char* code,
                       const char* doc) {
    nb::dict members;
    members["code"] = code;
    members["__doc__"] = doc;
    members["__module__"] = "stoker";
    nb::object type = nb::handle(reinterpret_cast<PyObject*>(&PyType_Type))(name, bases, members);
    module.attr(name) = type;
    return type.release();
  };
  const nb::handle base = add("Error", nb::make_tuple(nb::handle(PyExc_Exception)), "system",
                              "A failure in Stoker. `code` names its kind.");
  const auto also = [&](PyObject* usual) { return nb::make_tuple(base, nb::handle(usual)); };
  exception_types = {
      add("BadInputError", also(PyExc_ValueError), "bad_input",
          "An argument or shape must change."),
      add("OutOfMemoryError", also(PyExc_MemoryError), "out_of_memory",
          "The device, or the pool's cap, has no room."),
      add("BuildError", also(PyExc_RuntimeError), "build_failed",
          "A kernel did not compile. The message holds the log."),
      add("UnsupportedError", also(PyExc_RuntimeError), "unsupported",
          "There is no such device, or it lacks the feature."),
      add("TimedOutError", also(PyExc_TimeoutError), "timed_out",
          "A timed wait ran out. The work goes on."),
      add("DeviceLostError", also(PyExc_RuntimeError), "device_lost",
          "A kernel faulted or the device went away."),
      add("DriverError", also(PyExc_RuntimeError), "system", "A driver or the system failed."),
      add("BadIndexError", also(PyExc_IndexError), "bad_input",
          "An index does not suit the array."),
      add("BadTypeError", also(PyExc_TypeError), "bad_input", "An object or dtype is not taken."),
  };
  nb::register_exception_translator(translate_error);
}

}  // namespace stoker::python
