#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace stoker::cli {

/// Turns Ctrl-C and SIGTERM into a request to stop. Make it before any other thread, and so before
/// any device: it blocks the signals, which keeps them from drivers' handlers and from the
/// compilers that drivers start.
class Interrupt {
 public:
  /// `give_up` runs on another thread if this object still exists two seconds after a request, as
  /// it does during a long kernel, which cannot be stopped. The process then ends as a failure,
  /// with what `give_up` throws as the cause.
  explicit Interrupt(std::function<void()> give_up);
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt();

  bool requested() const { return requested_; }

 private:
  std::atomic<bool> requested_ = false;
  std::jthread watcher_;
};

}  // namespace stoker::cli
