#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace stoker {

/// A value made on first use, from any thread. If making it throws, the next use tries again, which
/// std::call_once does not do reliably.
template <class T>
class Lazy {
 public:
  /// Only the first call's arguments are used, to construct the value.
  template <class... Args>
  T& get(Args&&... args) {
    if (!has_value()) {
      const std::lock_guard lock(mutex_);
      if (!value_) value_.emplace(std::forward<Args>(args)...);
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

  bool has_value() const { return ready_.load(std::memory_order_acquire); }

 private:
  std::mutex mutex_;
  std::atomic<bool> ready_{false};
  std::optional<T> value_;
};

}  // namespace stoker
