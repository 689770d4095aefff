#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/compiler.hpp"
#include "backends/cuda/context.hpp"

namespace stoker::cuda {

class Kernel final : public backend::Kernel {
 public:
  Kernel(const Context& context, CUmodule module, const Signature& signature);

  KernelProperties properties() const override { return properties_; }
  CUfunction function() const { return function_; }
  /// Whether every launch may be a dependent one.
  bool launches_early() const { return launches_early_; }
  /// "launch of NAME", for errors.
  const std::string& operation() const { return operation_; }

 private:
  std::string operation_;
  CUfunction function_ = nullptr;
  bool launches_early_ = false;
  KernelProperties properties_;
};

/// `worth_caching` is false for an image that the caller supplied.
std::unique_ptr<backend::Module> load_image(const Context& context, CompiledImage compiled,
                                            std::string_view name, bool worth_caching);

}  // namespace stoker::cuda
