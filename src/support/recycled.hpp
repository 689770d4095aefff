#pragma once

#include <utility>

namespace stoker {

/// Scratch space that the thread keeps for its next call, so that its containers allocate only
/// once. `T::clear()` must let go of all that should not outlive a call.
template <class T>
class Recycled {
 public:
  Recycled() : value_(spare != nullptr ? std::exchange(spare, nullptr) : create()) {}
  Recycled(const Recycled&) = delete;
  Recycled& operator=(const Recycled&) = delete;
  ~Recycled() {
    value_->clear();
    delete (has_ended ? value_ : std::exchange(spare, value_));
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

 private:
  static T* create() {
    struct AtThreadExit {
      ~AtThreadExit() {
        has_ended = true;
        delete std::exchange(spare, nullptr);
      }
    };
    if (has_ended) return new T();
    [[maybe_unused]] thread_local const AtThreadExit release;
    return new T();
  }

  // Plain values need no guard, and are still valid while other objects of the thread end.
  static inline thread_local T* spare = nullptr;
  static inline thread_local bool has_ended = false;

  T* value_;
};

}  // namespace stoker
