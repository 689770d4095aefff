#pragma once

#include <memory>
#include <type_traits>

#include "support/process.hpp"

namespace stoker::backend {

/// `api` returns a driver's table of functions, and `release` is a member of that.
template <auto api, auto release>
struct Releaser {
  template <class Object>
  void operator()(Object* object) const {
    if (drivers_usable()) (api().*release)(object);
  }
};

/// Owns one of a driver's objects.
template <class Pointer, auto api, auto release>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Releaser<api, release>>;

}  // namespace stoker::backend
