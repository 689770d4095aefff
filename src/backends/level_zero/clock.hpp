#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "backends/backend.hpp"
#include "backends/level_zero/hardware.hpp"

namespace stoker::level_zero {

using HostTime = std::chrono::steady_clock::time_point;

/// Turns a device's wrapping counters into a clock that runs on, using the host's to count wraps.
class Clock {
 public:
  explicit Clock(const Hardware& hardware) : hardware_(hardware) {}

  /// For a global timestamp that was taken less than a period after `submitted`.
  std::chrono::nanoseconds time_of(std::uint64_t ticks, HostTime submitted);

  std::vector<KernelTimes> kernel_times(std::span<const backend::KernelTicks> records);

 private:
  struct Reading {
    HostTime host;
    std::int64_t ticks;
  };

  Reading read();

  const Hardware& hardware_;
  std::mutex mutex_;
  std::optional<Reading> last_;
};

}  // namespace stoker::level_zero
