#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <stoker/hosting.hpp>
#include <thread>
#include <utility>

namespace stoker::python {
namespace {

std::atomic<bool> shutting_down{false};
/// Threads that are in from_any_thread.
std::atomic<int> visitors{0};

// Before 3.14, Python ends a thread that wants the GIL during shutdown by unwinding its stack,
// which aborts the process at the first destructor or `catch`. This stops the thread for good
// instead, as later versions do. Inlined into a destructor, it would not get the chance.
template <class Action>
[[gnu::noinline]] void outlasting_shutdown(const Action& action) {
  struct Stopper {
    bool returned = false;
    ~Stopper() {
      if (returned || std::uncaught_exceptions() > exceptions) return;
      while (true) pause();
    }
    int exceptions = std::uncaught_exceptions();
  } stopper;
  action();
  stopper.returned = true;
}

class Locked {
 public:
  Locked() {
    outlasting_shutdown([&] { state_ = PyGILState_Ensure(); });
  }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_{};
};

void visit_interpreter(const std::function<void()>& action) {
  ++visitors;
  if (!shutting_down) {
    const Locked scope;
    const nb::error_scope pending;  // An array may be dropped while an exception is on its way.
    outlasting_shutdown(action);
  }
  --visitors;
}

void raise_pending_signal() {
  if (shutting_down) return;
  const Locked scope;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void leave_interpreter() {
  using Clock = std::chrono::steady_clock;
  const Unlocked scope;
  prepare_for_exit();
  shutting_down = true;
  const auto deadline = Clock::now() + std::chrono::seconds(1);  // A callback may be blocked.
  while (visitors > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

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

void add_exceptions(nb::module_& module) {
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

}  // namespace

Unlocked::~Unlocked() {
  outlasting_shutdown([&] { PyEval_RestoreThread(state_); });
}

nb::object call(nb::handle function, const nb::tuple& arguments, nb::handle keywords) {
  PyObject* result = nullptr;
  outlasting_shutdown(
      [&] { result = PyObject_Call(function.ptr(), arguments.ptr(), keywords.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

std::function<void()> locking(nb::handle function) {
  if (function.is_none()) return {};
  return [function] {
    const Locked scope;
    call(function);
  };
}

std::function<void()> from_any_thread(std::function<void()> action) {
  return [held = std::move(action)] { visit_interpreter(held); };
}

std::function<void()> callback_for(nb::callable function) {
  const std::shared_ptr<PyObject> held(function.release().ptr(), [](PyObject* object) {
    visit_interpreter([object] { Py_DECREF(object); });
  });
  return from_any_thread([held] {
    PyObject* const result = PyObject_CallNoArgs(held.get());
    if (result == nullptr) PyErr_WriteUnraisable(held.get());
    Py_XDECREF(result);
  });
}

void join_interpreter(nb::module_& module) {
  // What a daemon thread or a pending callback holds at exit is no leak.
  nb::set_leak_warnings(false);
  add_exceptions(module);
  // Only the main thread handles signals, and another may be the one that imports.
  Py_AddPendingCall(
      [](void*) {
        set_interrupt_check(raise_pending_signal);
        return 0;
      },
      nullptr);
  use_default_stream();
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(leave_interpreter));
  pthread_atfork(nullptr, nullptr, [] { visitors = 0; });
}

}  // namespace stoker::python
