#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace stoker::ze {

using Clock = std::chrono::steady_clock;

struct Interval {
  Clock::time_point start;
  Clock::time_point end;
};

/// None means no limit.
using Deadline = std::optional<Clock::time_point>;

Deadline deadline_after(std::uint64_t nanoseconds);

inline std::uint64_t host_timestamp(Clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

/// The counter behind every timestamp of every device. It follows the host's clock.
struct Timer {
  std::chrono::nanoseconds tick;
  std::uint32_t valid_bits;
  Clock::time_point origin;

  std::uint64_t ticks_at(Clock::time_point time) const;
};

const Timer& timer();

}  // namespace stoker::ze
