#include "runtime/marker.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace stoker::runtime {

void Progress::advance_to(std::uint64_t number) {
  std::uint64_t known = completed_.load();
  while (known < number && !completed_.compare_exchange_weak(known, number)) {
  }
}

Clock::duration polling_interval(Clock::duration waited) {
  using std::chrono::microseconds;
  return std::clamp<Clock::duration>(waited / 16, microseconds(10), microseconds(1000));
}

Marker::Continuations Marker::issue(std::shared_ptr<backend::Event> native,
                                    std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (is_issued()) return {};
  native_ = std::move(native);
  error_ = std::move(error);
  issued_.store(true, std::memory_order_release);
  was_issued_.notify_all();
  return std::exchange(continuations_, {});
}

void Marker::signal() {
  for (const auto& continuation : issue(nullptr, nullptr)) continuation();
}

bool Marker::when_issued(std::function<void()> continuation) {
  const std::lock_guard lock(mutex_);
  if (is_issued()) return false;
  continuations_.push_back(std::move(continuation));
  return true;
}

void Marker::complete() {
  if (native_) place_.progress->advance_to(place_.number);
  if (error_) std::rethrow_exception(error_);
}

bool Marker::done() {
  if (!is_issued() || (native_ && !native_->done())) return false;
  complete();
  return true;
}

void Marker::wait() {
  if (!is_issued()) {
    std::unique_lock lock(mutex_);
    was_issued_.wait(lock, [&] { return is_issued(); });
  }
  if (native_) native_->wait();
  complete();
}

// Neither OpenCL nor CUDA has a timed wait.
bool Marker::wait_until(Clock::time_point deadline) {
  const Clock::time_point start = Clock::now();
  while (!done()) {
    const Clock::time_point now = Clock::now();
    if (now >= deadline) return false;
    std::this_thread::sleep_for(std::min(polling_interval(now - start), deadline - now));
  }
  return true;
}

bool Marker::has_ended() noexcept {
  try {
    return done();
  } catch (...) {
    return true;
  }
}

}  // namespace stoker::runtime
