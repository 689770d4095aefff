#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "backends/command.hpp"
#include "backends/cuda/api.hpp"

namespace stoker::cuda {

/// cuBLAS on one context, which must be current in every call.
class Cublas {
 public:
  static bool is_installed();

  void gemm(CUstream stream, const backend::Gemm& gemm, std::span<const backend::Operand> operands);

 private:
  void* take_handle();

  std::mutex mutex_;
  // A handle is slow to make and serves one call at a time, so they are kept for reuse.
  std::vector<void*> idle_handles_;
};

}  // namespace stoker::cuda
