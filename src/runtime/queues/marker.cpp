#include "runtime/queues/marker.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "backends/insist.hpp"
#include "stoker/hosting.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker {
namespace {

constexpr std::chrono::milliseconds interrupt_interval(50);
thread_local void (*interrupt_check)() = nullptr;

void check_for_interrupt() {
  if (interrupt_check != nullptr) interrupt_check();
}

}  // namespace

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

}  // namespace stoker

namespace stoker::runtime {

bool has_interrupt_check() { return interrupt_check != nullptr; }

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
                                    std::exception_ptr error,
                                    std::shared_ptr<HeldError> held_error) {
  const std::lock_guard lock(mutex_);
  if (is_issued()) return {};
  native_ = std::move(native);
  error_ = std::move(error);
  held_error_ = std::move(held_error);
  issued_.store(true, std::memory_order_release);
  was_issued_.notify_all();
  return std::exchange(continuations_, {});
}

void Marker::run(Continuations continuations) {
  static thread_local Continuations* waiting = nullptr;
  if (waiting != nullptr) {
    std::ranges::move(continuations, std::back_inserter(*waiting));
    return;
  }
  waiting = &continuations;
  while (!continuations.empty()) {
    for (const auto& continuation : std::exchange(continuations, {})) ignoring_errors(continuation);
  }
  waiting = nullptr;
}

void Marker::signal() { run(issue(nullptr, nullptr, nullptr)); }

bool Marker::when_issued(std::function<void()> continuation) {
  const std::lock_guard lock(mutex_);
  if (is_issued()) return false;
  continuations_.push_back(std::move(continuation));
  return true;
}

bool Marker::needs_driver() const {
  if (!native_ || place_.progress->has_reached(place_.number)) return false;
  check_drivers_usable();
  return true;
}

void Marker::complete() {
  if (native_) place_.progress->advance_to(place_.number);
  if (error_) std::rethrow_exception(error_);
}

bool Marker::done() {
  if (!is_issued() || (needs_driver() && !backend::insist([&] { return native_->done(); })))
    return false;
  complete();
  return true;
}

void Marker::wait() {
  if (!is_issued()) {
    std::unique_lock lock(mutex_);
    was_issued_.wait(lock, [&] { return is_issued(); });
  }
  if (needs_driver()) backend::insist([&] { native_->wait(); });
  complete();
}

bool Marker::wait_at_most(Clock::duration timeout) {
  if (!is_issued()) {
    std::unique_lock lock(mutex_);
    if (!was_issued_.wait_for(lock, timeout, [&] { return is_issued(); })) return false;
  }
  if (needs_driver() && !backend::insist([&] { return native_->wait_at_most(timeout); }))
    return false;
  complete();
  return true;
}

void Marker::wait_interruptibly() {
  if (!has_interrupt_check()) return wait();
  while (!wait_at_most(interrupt_interval)) check_for_interrupt();
}

// Neither OpenCL nor CUDA has a timed wait.
bool Marker::wait_until(Clock::time_point deadline) {
  const Clock::time_point start = Clock::now();
  for (Clock::time_point checked = start; !done();) {
    const Clock::time_point now = Clock::now();
    if (now >= deadline) return false;
    if (now - checked >= interrupt_interval) {
      check_for_interrupt();
      checked = now;
    }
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
