#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "clock.hpp"

namespace stoker::ze {

/// The state of an event or fence. Commands share it, so it outlives its handle.
class Signal {
 public:
  /// A timed signal keeps when its command ran.
  explicit Signal(bool timed = false) : timed_(timed) {}

  bool is_timed() const { return timed_; }
  bool is_set() const { return set_.load(std::memory_order_acquire); }
  std::uint64_t times_set() const;
  Interval interval() const;

  /// With no interval, it keeps the present moment.
  void set(std::optional<Interval> interval = {});
  void reset() { set_ = false; }

  /// False if the deadline came first. A set that is reset at once still ends the wait.
  bool wait(Deadline deadline) const;

 private:
  bool timed_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::atomic<bool> set_{false};
  std::atomic<std::uint64_t> times_set_{0};
  Interval interval_;
};

/// Waits until `done()`, which must be safe to call without the lock, or else until the deadline.
template <class Done>
bool wait_until(std::mutex& mutex, std::condition_variable& changed, Deadline deadline, Done done) {
  // A sleep overruns by the timer's slack and the time to wake, so the last stretch is a spin.
  constexpr std::chrono::microseconds spin{250};
  if (!deadline) {
    std::unique_lock lock(mutex);
    changed.wait(lock, done);
    return true;
  }
  if (Clock::now() < *deadline - spin) {
    std::unique_lock lock(mutex);
    changed.wait_until(lock, *deadline - spin, done);
  }
  while (!done()) {
    if (Clock::now() >= *deadline) return false;
  }
  return true;
}

}  // namespace stoker::ze
