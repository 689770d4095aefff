#include "backends/level_zero/clock.hpp"

namespace stoker::level_zero {
namespace {

// Allows for drift between the host's clock and the device's.
constexpr double slack = 1.0 / 16;

}  // namespace

Clock::Reading Clock::read() {
  const TickFormat& format = hardware_.global_ticks;
  const std::lock_guard lock(mutex_);
  std::uint64_t drivers_host_time = 0;
  std::uint64_t raw = 0;
  check(api().zeDeviceGetGlobalTimestamps(hardware_.device, &drivers_host_time, &raw), "timestamp");
  Reading now{std::chrono::steady_clock::now(), static_cast<std::int64_t>(raw & format.mask())};
  if (last_) {
    const std::int64_t expected = last_->ticks + format.ticks(now.host - last_->host);
    now.ticks = format.unwrap(raw, expected - format.part_of_period(0.5));
  }
  last_ = now;
  return now;
}

std::chrono::nanoseconds Clock::time_of(std::uint64_t ticks, HostTime submitted) {
  const TickFormat& format = hardware_.global_ticks;
  const Reading now = read();
  const std::int64_t at_submission = now.ticks - format.ticks(now.host - submitted);
  return format.duration(format.unwrap(ticks, at_submission - format.part_of_period(slack)));
}

std::vector<KernelTimes> Clock::kernel_times(std::span<const backend::KernelTicks> records) {
  // The kernels' global counter is the device's, cut to fewer bits.
  const TickFormat& format = hardware_.kernel_ticks;
  const std::int64_t oldest = read().ticks - format.part_of_period(1 - slack);
  const auto between = [&](std::uint64_t start, std::uint64_t end) {
    return format.duration(static_cast<std::int64_t>(format.ticks_between(start, end)));
  };
  std::vector<KernelTimes> times;
  for (const backend::KernelTicks& ticks : records) {
    times.push_back({.start = format.duration(format.unwrap(ticks.global_start, oldest)),
                     .global = between(ticks.global_start, ticks.global_end),
                     .context = between(ticks.context_start, ticks.context_end)});
  }
  return times;
}

}  // namespace stoker::level_zero
