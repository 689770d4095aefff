#include "support/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "support/error.hpp"

namespace stoker {
namespace {

std::atomic<bool> forked{false};
std::atomic<bool> exiting{false};

}  // namespace

std::string_view environment(const char* name, std::string_view otherwise) {
  const char* value = secure_getenv(name);
  return value == nullptr ? otherwise : value;
}

void watch_for_fork() {
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool is_forked_child() { return forked.load(std::memory_order_relaxed); }

void check_drivers_usable() {
  if (drivers_usable()) return;
  if (is_exiting()) {
    fail(
        ErrorCode::unsupported,
        "the process is exiting and its drivers are shutting down; finish with devices before main "
        "returns");
  }
  fail(ErrorCode::unsupported,
       "drivers do not survive fork(), and the parent of this process had used one; fork before "
       "the first use of a device, or start the child with exec");
}

void begin_exit() { exiting = true; }

bool is_exiting() { return exiting.load(std::memory_order_relaxed); }

bool drivers_usable() { return !is_forked_child() && !is_exiting(); }

}  // namespace stoker
