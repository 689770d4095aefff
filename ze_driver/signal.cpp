#include "signal.hpp"

namespace stoker::ze {

Interval Signal::interval() const {
  const std::lock_guard lock(mutex_);
  return interval_;
}

std::uint64_t Signal::times_set() const {
  const std::lock_guard lock(mutex_);
  return times_set_;
}

void Signal::set(std::optional<Interval> interval) {
  if (timed_ && !interval) {
    const Clock::time_point now = Clock::now();
    interval = {now, now};
  }
  {
    const std::lock_guard lock(mutex_);
    if (interval) interval_ = *interval;
    set_ = true;
    ++times_set_;
  }
  changed_.notify_all();
}

bool Signal::wait(Deadline deadline) const {
  // Under the lock, no set() is half done, so one that came before cannot count as a new one.
  std::unique_lock lock(mutex_);
  if (is_set()) return true;
  const std::uint64_t before = times_set_;
  lock.unlock();
  return wait_until(mutex_, changed_, deadline, [&] { return times_set_ != before; });
}

}  // namespace stoker::ze
