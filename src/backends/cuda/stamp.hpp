#pragma once

#include <array>

#include "backends/backend.hpp"

namespace stoker::cuda {

struct Context;

/// CUDA cannot write an event's time to memory, so a tiny kernel reads the clock instead.
class StampKernel {
 public:
  explicit StampKernel(const Context& context);

  /// The three plain launches that stand for one with timestamps.
  std::array<backend::Command, 3> around(const backend::LaunchKernel& launch,
                                         std::span<const backend::Operand> operands) const;

 private:
  std::unique_ptr<backend::Module> module_;
  std::unique_ptr<backend::Kernel> kernel_;
};

}  // namespace stoker::cuda
