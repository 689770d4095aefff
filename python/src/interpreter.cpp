#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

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
  shutting_down = true;
  const auto deadline = Clock::now() + std::chrono::seconds(1);  // A callback may be blocked.
  while (visitors > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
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

void join_interpreter() {
  // What a daemon thread or a pending callback holds at exit is no leak.
  nb::set_leak_warnings(false);
  // Only the main thread handles signals, and another may be the one that imports.
  Py_AddPendingCall(
      [](void*) {
        set_interrupt_check(raise_pending_signal);
        return 0;
      },
      nullptr);
  use_default_stream();
  // The last runs first. Python gives its exception to sys.unraisablehook, and goes on.
  const nb::object at_exit = nb::module_::import_("atexit").attr("register");
  at_exit(nb::cpp_function(leave_interpreter));
  at_exit(nb::cpp_function(prepare_for_exit, nb::name("prepare_for_exit"), without_gil));
  pthread_atfork(nullptr, nullptr, [] { visitors = 0; });
}

}  // namespace stoker::python
