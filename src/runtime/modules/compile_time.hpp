#pragma once

#include <chrono>

namespace stoker::runtime {

/// Counts its lifetime as time that this thread spent on building or loading kernels.
class Compiling {
 public:
  Compiling() = default;
  Compiling(const Compiling&) = delete;
  Compiling& operator=(const Compiling&) = delete;
  ~Compiling() { total() += std::chrono::steady_clock::now() - start_; }

  /// On this thread so far.
  static double seconds() { return total().count(); }

 private:
  static std::chrono::duration<double>& total() {
    static thread_local std::chrono::duration<double> spent{};
    return spent;
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace stoker::runtime
