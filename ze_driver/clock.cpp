#include "clock.hpp"

#include "strict.hpp"

namespace stoker::ze {
namespace {

using namespace std::chrono_literals;

// It wraps half a second from now and then every 10.7 s. A tick that is not 1 ns also shows a
// program that takes ticks for nanoseconds.
Timer strict_timer() {
  constexpr auto tick = 10ns;
  constexpr std::uint32_t bits = 30;
  return {tick, bits, Clock::now() + 500ms - tick * (1 << bits)};
}

}  // namespace

Deadline deadline_after(std::uint64_t nanoseconds) {
  // Over a century; more would overflow the clock.
  if (nanoseconds >= std::uint64_t{1} << 62) return std::nullopt;
  return Clock::now() + std::chrono::nanoseconds(nanoseconds);
}

std::uint64_t Timer::ticks_at(Clock::time_point time) const {
  return static_cast<std::uint64_t>((time - origin) / tick) & UINT64_MAX >> (64 - valid_bits);
}

const Timer& timer() {
  static const Timer instance = is_strict() ? strict_timer() : Timer{1ns, 64, {}};
  return instance;
}

}  // namespace stoker::ze
