#pragma once

#include <array>
#include <span>
#include <vector>

#include "backends/command.hpp"
#include "backends/cuda/context.hpp"

namespace stoker::cuda {

/// A launch command in the form that streams and graphs take. It points into the operands.
class KernelCall {
 public:
  KernelCall(const backend::LaunchKernel& launch, std::span<const backend::Operand> operands);
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;
  ~KernelCall() = default;

  void launch(const Context& context, CUstream stream);

  const CUDA_KERNEL_NODE_PARAMS& node() const { return node_; }
  /// The cluster shape and the cooperative flag, where asked for.
  std::span<const CUlaunchAttribute> attributes() const {
    return {attributes_.data(), attribute_count_};
  }

 private:
  static constexpr std::size_t inline_words = 48;

  CUlaunchAttributeValue& add_attribute(CUlaunchAttributeID id);

  const backend::LaunchKernel& launch_;
  CUDA_KERNEL_NODE_PARAMS node_{};
  std::array<CUlaunchAttribute, 3> attributes_;
  unsigned attribute_count_ = 0;
  // A pointer to each argument, and then the values that no operand holds.
  std::array<void*, inline_words> few_words_;
  std::vector<void*> many_words_;
};

}  // namespace stoker::cuda
