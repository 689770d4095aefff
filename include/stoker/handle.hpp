#pragma once

#include <memory>
#include <utility>

#include "stoker/error.hpp"

namespace stoker::detail {

#pragma GCC visibility push(default)

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_moved_from() {
  throw Error(ErrorCode::bad_input,
              "a handle was used after it was moved from; assign one to it first");
}

/// A public class's share of its state. Once it has been moved from, using it throws.
template <class State>
class Handle {
 public:
  Handle() = default;
  template <class T>
  Handle(std::shared_ptr<T> state) : state_(std::move(state)) {}

  bool operator==(const Handle&) const = default;

  const std::shared_ptr<State>& shared() const {
    if (!state_) throw_moved_from();
    return state_;
  }
  State* get() const { return shared().get(); }
  State* operator->() const { return get(); }
  State& operator*() const { return *get(); }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace stoker::detail

#pragma GCC visibility pop
