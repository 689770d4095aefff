#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "runtime/queues/history.hpp"
#include "support/lazy.hpp"

namespace stoker::runtime {

class ModuleState;

/// The state behind a Kernel. Its module owns it.
struct KernelState {
  KernelState(ModuleState& owner, const Signature& its_signature);

  ModuleState* module;
  const Signature* signature;
  std::unique_ptr<backend::Kernel> native;
  KernelProperties properties;
};

/// The state behind a Module.
class ModuleState {
 public:
  ModuleState(DeviceState& its_device, const formats::TranslationUnit& unit,
              std::unique_ptr<backend::Module> module)
      : device(its_device),
        name(unit.name),
        language(unit.language),
        is_builtin(unit.is_builtin),
        native(std::move(module)),
        kernels_(native->info().signatures.size()) {}

  /// Kernels are loaded on first use, as a module may hold hundreds.
  KernelState& kernel(std::size_t index) {
    return kernels_[index].get(*this, native->info().signatures[index]);
  }

  /// For the end of the process, which built-in kernels last until.
  void unload() {
    kernels_.clear();
    native.reset();
  }

  DeviceState& device;
  const std::string name;
  const Language language;
  /// Its kernels are Stoker's own, and get all their memory as arguments.
  const bool is_builtin;
  std::unique_ptr<backend::Module> native;
  History history;

 private:
  std::vector<Lazy<KernelState>> kernels_;
};

}  // namespace stoker::runtime
