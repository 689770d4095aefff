#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/backend.hpp"

namespace stoker::runtime {

class DeviceState;

using Clock = std::chrono::steady_clock;

/// The highest-numbered submission of one queue that is known to be done.
class Progress {
 public:
  bool has_reached(std::uint64_t number) const {
    return completed_.load(std::memory_order_acquire) >= number;
  }
  void advance_to(std::uint64_t number);

 private:
  std::atomic<std::uint64_t> completed_{0};
};

/// The failure of a command that had been held back, and so had no caller. It spreads to the queues
/// that wait for that work, and whoever waits first gets it.
class HeldError {
 public:
  explicit HeldError(std::exception_ptr error) : error_(std::move(error)) {}

  bool was_raised() const { return raised_; }
  void raise_once() {
    if (!raised_.exchange(true)) std::rethrow_exception(error_);
  }

 private:
  std::exception_ptr error_;
  std::atomic<bool> raised_{false};
};

/// How long to sleep before asking a driver again: a small share of the time waited so far.
Clock::duration polling_interval(Clock::duration waited);

/// Whether this thread has called set_interrupt_check.
bool has_interrupt_check();

/// The state behind an Event: a point in a queue, or a flag that the host sets. A marker is
/// "issued" once the driver has it or the host has set it; until then nothing can wait for it on a
/// device.
class Marker {
 public:
  /// Where a marker stands. All of it is null for the host's.
  struct Place {
    DeviceState* device = nullptr;
    std::shared_ptr<Progress> progress{};
    std::uint64_t number = 0;
    /// Not 0 for an event made in a capture, which is never issued.
    std::uint64_t capture = 0;
  };

  Marker() = default;
  explicit Marker(Place place) : place_(std::move(place)) {}

  const Place& place() const { return place_; }
  bool is_issued() const { return issued_.load(std::memory_order_acquire); }
  /// Of an issued marker. Null for the host's, and where the driver failed to make one; then the
  /// work before it has ended.
  const std::shared_ptr<backend::Event>& native() const { return native_; }

  /// Of an issued marker; it may be null. The waits below do not raise it.
  const std::shared_ptr<HeldError>& held_error() const { return held_error_; }

  using Continuations = std::vector<std::function<void()>>;
  /// Returns what when_issued was given, for the caller to run once it holds no lock.
  Continuations issue(std::shared_ptr<backend::Event> native, std::exception_ptr error,
                      std::shared_ptr<HeldError> held_error);
  /// Runs them, and those that they lead to, in a loop: queues may hand over very many times.
  static void run(Continuations continuations);
  /// Issues a marker of the host's.
  void signal();
  /// Returns false, and drops `continuation`, if the marker is already issued.
  bool when_issued(std::function<void()> continuation);

  /// These throw if the work before the marker failed.
  bool done();
  void wait();
  /// These two also throw what the interrupt check does, while the work goes on.
  void wait_interruptibly();
  bool wait_until(Clock::time_point deadline);

  /// Done or failed: either way, the device has finished with the work's memory.
  bool has_ended() noexcept;

 private:
  bool needs_driver() const;
  void complete();
  bool wait_at_most(Clock::duration timeout);

  const Place place_{};
  std::mutex mutex_;
  std::condition_variable was_issued_;
  std::atomic<bool> issued_{false};
  std::shared_ptr<backend::Event> native_;
  std::exception_ptr error_;
  std::shared_ptr<HeldError> held_error_;
  Continuations continuations_;
};

using Markers = std::vector<std::shared_ptr<Marker>>;

}  // namespace stoker::runtime
