#include "stoker/module.hpp"

#include "backends/pci.hpp"
#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/modules/building.hpp"
#include "runtime/modules/compile_time.hpp"
#include "runtime/modules/module_cache.hpp"
#include "runtime/modules/module_state.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

using runtime::Access;

Kernel kernel_at(const std::shared_ptr<runtime::ModuleState>& module, std::size_t index) {
  check_drivers_usable();
  return Access::handle<Kernel>(
      std::shared_ptr<runtime::KernelState>(module, &module->kernel(index)));
}

std::unique_ptr<backend::Kernel> load_kernel(runtime::ModuleState& module,
                                             const Signature& signature) {
  const runtime::Compiling compiling;
  return module.native->kernel(signature);
}

// Intel's compiler defines the same macros for a GPU as for a CPU behind Level Zero.
formats::TranslationUnit prepare_for(const Device& device, const Source& source,
                                     const BuildOptions& options) {
  const DeviceProperties& properties = device.properties();
  if (source.language != Language::opencl_c || !backend::is_intel_gpu(properties) ||
      properties.slices == 0) {
    return formats::prepare(source, options);
  }
  BuildOptions marked = options;
  marked.macros.emplace("STOKER_INTEL_GPU", "1");
  return formats::prepare(source, marked);
}

std::string kernel_names(const std::vector<Signature>& signatures) {
  return signatures.empty() ? "none" : join(signatures, ", ", &Signature::name);
}

}  // namespace

runtime::KernelState::KernelState(ModuleState& owner, const Signature& its_signature)
    : module(&owner),
      signature(&its_signature),
      native(load_kernel(owner, its_signature)),
      properties(native->properties()) {
  if (const Extent& required = signature->required_block) {
    properties.max_group_size = properties.suggested_group_size = required.volume();
  }
}

const Signature& Kernel::signature() const { return *state_->signature; }
const KernelProperties& Kernel::properties() const { return state_->properties; }
Device Kernel::device() const { return Access::device(state_->module->device); }

const std::vector<Signature>& Module::signatures() const {
  return state_->native->info().signatures;
}
const std::string& Module::build_log() const { return state_->native->info().log; }

Kernel Module::kernel(std::string_view name) const {
  const std::vector<Signature>& all = signatures();
  std::vector<std::size_t> named;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].symbol == name) return kernel_at(state_.shared(), index);
    if (all[index].name == name) named.push_back(index);
  }
  // SYCL's names are long, so any part will do.
  if (named.empty() && state_->language == Language::spirv) {
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (all[index].name.find(name) != std::string::npos) named.push_back(index);
    }
  }
  if (named.empty()) {
    bad_input("'{}' has no kernel '{}'; it has {}", state_->name, name, kernel_names(all));
  }
  if (named.size() > 1) {
    bad_input("'{}' has {} kernels that match '{}'; choose one by symbol: {}", state_->name,
              named.size(), name, join(named, ", ", [&](std::size_t index) {
                return fmt::format("{} for {}", all[index].symbol, to_string(all[index]));
              }));
  }
  return kernel_at(state_.shared(), named.front());
}

Kernel Module::kernel() const {
  if (signatures().empty()) bad_input("'{}' has no kernels", state_->name);
  if (signatures().size() > 1) {
    bad_input("'{}' has {} kernels; name one of {}", state_->name, signatures().size(),
              kernel_names(signatures()));
  }
  return kernel_at(state_.shared(), 0);
}

Module runtime::build_module(const Device& device, const Source& source,
                             const BuildOptions& options, Author author) {
  if (!device.accepts(source.language)) {
    fail(ErrorCode::unsupported, "cannot build '{}': it is {}, which {} does not take",
         source.path.string(), name_of(source.language), device.id());
  }
  const Compiling compiling;
  formats::TranslationUnit unit = prepare_for(device, source, options);
  unit.is_builtin = author == Author::stoker;
  if (unit.is_builtin && !unit.fingerprint.empty()) unit.fingerprint += " built in";
  return Access::handle<Module>(cached_module(Access::state(device), unit));
}

Module build_module(const Device& device, const Source& source, const BuildOptions& options) {
  return runtime::build_module(device, source, options, runtime::Author::user);
}

Module load_module(const Device& device, const std::filesystem::path& path,
                   const BuildOptions& options) {
  return build_module(device, read_source(path), options);
}

}  // namespace stoker
