#pragma once

#include <functional>
#include <optional>

#include "stoker/queue.hpp"

namespace stoker::profile {

/// Times one run on the device's clock, between two events.
///
/// A kernel ahead of them keeps the device busy while the host queues the run, so that launch delay
/// stays out. That kernel ends by itself: one that waited for the host would hang a run that
/// compiles or waits.
class DeviceStopwatch {
 public:
  explicit DeviceStopwatch(Queue queue);

  struct Reading {
    double seconds = 0;
    /// All of the run was queued before the device came to it.
    bool queued_ahead = false;
  };

  /// Holds the device for about `hold_seconds`. `meanwhile` is called once the run is queued.
  Reading time(const std::function<void()>& run, double hold_seconds,
               const std::function<void()>& meanwhile = {}) const;

 private:
  void hold(std::uint32_t steps) const;
  void measure_events();
  double typical(const std::function<void()>& run, double hold_seconds) const;

  Queue queue_;
  std::optional<Kernel> hold_;  // Missing where it cannot be built, or queued ahead.
  double step_seconds_ = 1;
  double empty_kernel_seconds_ = 0;
  double event_seconds_ = 0;  // What the two events add.
};

/// Overwrites a device's caches.
class CacheEvictor {
 public:
  explicit CacheEvictor(Queue queue);

  void evict() const;

 private:
  Queue queue_;
  Buffer memory_;
  std::optional<Kernel> kernel_;
};

}  // namespace stoker::profile
