#pragma once

#include <array>
#include <span>
#include <vector>

#include "backends/command.hpp"
#include "backends/cuda/context.hpp"
#include "backends/cuda/module.hpp"
#include "support/no_frame.hpp"

namespace stoker::cuda {

/// A launch command in the form that streams and graphs take. It points into the operands.
class KernelCall {
 public:
  KernelCall(const backend::LaunchKernel& launch, std::span<const backend::Operand> operands);
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;
  ~KernelCall() = default;

  STOKER_NO_FRAME void launch(const Context& context, CUstream stream) {
    configure_for(context, stream);
    check(api().cuLaunchKernelEx(&config_, kernel_.function(), arguments_, nullptr),
          kernel_.operation());
  }

  CUDA_KERNEL_NODE_PARAMS node() const;
  /// The cluster shape and the cooperative flag, where asked for.
  std::span<const CUlaunchAttribute> attributes() const {
    return {attributes_.data(), config_.numAttrs};
  }

 private:
  static constexpr std::size_t inline_words = 48;

  void configure_for(const Context& context, CUstream stream);
  CUlaunchAttributeValue& add_attribute(CUlaunchAttributeID id);

  const backend::LaunchKernel& launch_;
  const Kernel& kernel_;
  CUlaunchConfig config_;
  void** arguments_;
  std::array<CUlaunchAttribute, 3> attributes_;
  // A pointer to each argument, and then the values that no operand holds.
  std::array<void*, inline_words> few_words_;
  std::vector<void*> many_words_;
};

}  // namespace stoker::cuda
