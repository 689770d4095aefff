#pragma once

#include <chrono>
#include <cstddef>
#include <vector>

#include "stoker/buffer.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// The bytes that a launch writes to Launch::timestamps: four 64-bit counts of the device's own
/// ticks, which are the global start and end and then the context start and end.
inline constexpr std::size_t timestamps_size = 32;

struct KernelTimes {
  /// When the kernel began, on a clock that the device's kernels share, whose zero is arbitrary.
  std::chrono::nanoseconds start{};
  /// From its start to its end.
  std::chrono::nanoseconds global{};
  /// The part of that in which the device worked for this process. Where the driver does not tell,
  /// it is the same.
  std::chrono::nanoseconds context{};
};

/// Waits for the launches that write to `records`, and converts each record in it. Some counters
/// wrap, as often as every few minutes: a duration is right if the kernel ran for less than one
/// period, and a start if it is read within one.
std::vector<KernelTimes> read_timestamps(const Buffer& records);

}  // namespace stoker

#pragma GCC visibility pop
