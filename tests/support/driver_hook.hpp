#pragma once

#include <functional>
#include <type_traits>
#include <utility>

/// Replaces one entry of a back end's table of driver functions for a scope, to act as another
/// driver may. The stand-in gets the real function and then its arguments.
template <auto api, auto member, class Function = std::remove_cvref_t<decltype(api().*member)>>
class DriverHook;

template <auto api, auto member, class Result, class... Args>
class DriverHook<api, member, Result (*)(Args...)> {
 public:
  using Real = Result (*)(Args...);

  explicit DriverHook(std::function<Result(Real, Args...)> action) {
    stand_in = std::move(action);
    real = std::exchange(entry(), [](Args... args) { return stand_in(real, args...); });
  }
  DriverHook(const DriverHook&) = delete;
  DriverHook& operator=(const DriverHook&) = delete;
  ~DriverHook() { entry() = real; }

 private:
  static Real& entry() { return const_cast<Real&>(api().*member); }

  static inline std::function<Result(Real, Args...)> stand_in;
  static inline Real real = nullptr;
};
