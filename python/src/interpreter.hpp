#pragma once

// Living with the interpreter: its lock, its signals and its end.

#include <nanobind/nanobind.h>

#include <functional>
#include <stoker/error.hpp>

namespace stoker::python {

namespace nb = nanobind;

/// Lets go of the GIL. Any call into the library may wait or compile, so all that queue work do.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

/// For a bound function that touches no Python object.
inline constexpr nb::call_guard<Unlocked> without_gil;

template <class Action>
auto unlocked(const Action& action) {
  const Unlocked scope;
  return action();
}

/// Calls Python code that may let go of the GIL, which a daemon thread must do through this.
nb::object call(nb::handle function, const nb::tuple& arguments = {}, nb::handle keywords = {});

/// For the library to call on the same thread while that is Unlocked. `function` must outlive it.
std::function<void()> locking(nb::handle function);

/// Makes `action` safe for any thread to run at any time. It runs with the GIL, or if the
/// interpreter has begun to shut down, not at all.
std::function<void()> from_any_thread(std::function<void()> action);

/// The same for a Python callable, whose exceptions go to `sys.unraisablehook`.
std::function<void()> callback_for(nb::callable function);

/// Adds the hooks for Ctrl-C and exit to the process.
void join_interpreter();

}  // namespace stoker::python
