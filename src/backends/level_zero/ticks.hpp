#pragma once

// Arithmetic on counters that wrap. It needs no Level Zero header.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace stoker::level_zero {

/// Drivers give `timerResolution` as nanoseconds for each tick or as ticks in a second, and not
/// always in the unit asked for. No real timer makes the two ambiguous.
inline double nanoseconds_per_tick(std::uint64_t resolution) {
  constexpr std::uint64_t slowest_rate = 31'623;  // The square root of 10^9.
  const auto value = static_cast<double>(resolution);
  return resolution < slowest_rate ? value : 1e9 / value;
}

struct TickFormat {
  double nanoseconds_per_tick = 1;
  unsigned valid_bits = 64;

  std::uint64_t mask() const {
    return valid_bits == 0 || valid_bits >= 64 ? UINT64_MAX : (std::uint64_t{1} << valid_bits) - 1;
  }

  std::uint64_t ticks_between(std::uint64_t earlier, std::uint64_t later) const {
    return (later - earlier) & mask();
  }

  /// The count, had it never wrapped, that reads as `raw` and is the first at or after `floor`.
  std::int64_t unwrap(std::uint64_t raw, std::int64_t floor) const {
    const auto start = static_cast<std::uint64_t>(floor);
    return static_cast<std::int64_t>(start + ticks_between(start, raw));
  }

  /// `share` of a period, in ticks.
  std::int64_t part_of_period(double share) const {
    return static_cast<std::int64_t>(std::min(static_cast<double>(mask()), 0x1p62) * share);
  }

  std::chrono::nanoseconds duration(std::int64_t ticks) const {
    return std::chrono::nanoseconds(
        std::llround(static_cast<long double>(ticks) * nanoseconds_per_tick));
  }

  std::int64_t ticks(std::chrono::nanoseconds time) const {
    return std::llround(static_cast<double>(time.count()) / nanoseconds_per_tick);
  }
};

}  // namespace stoker::level_zero
