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
    delete std::exchange(spare, value_);
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

 private:
  static T* create() {
    struct AtThreadExit {
      ~AtThreadExit() { delete std::exchange(spare, nullptr); }
    };
    [[maybe_unused]] thread_local const AtThreadExit release;
    return new T();
  }

  // A plain pointer needs no guard, and is still valid while other objects of the thread end.
  static inline thread_local T* spare = nullptr;

  T* value_;
};

}  // namespace stoker
