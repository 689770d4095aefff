#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/device.hpp"
#include "stoker/handle.hpp"
#include "stoker/signature.hpp"
#include "stoker/source.hpp"

namespace stoker {

namespace runtime {
class ModuleState;
struct KernelState;
}  // namespace runtime

#pragma GCC visibility push(default)

/// A kernel on one device. It keeps its module alive and holds no arguments, so threads can share
/// it. The references that it returns last as long as the module.
class Kernel {
 public:
  const Signature& signature() const;
  const KernelProperties& properties() const;
  Device device() const;

 private:
  friend runtime::Access;
  explicit Kernel(std::shared_ptr<runtime::KernelState> state) : state_(std::move(state)) {}

  detail::Handle<runtime::KernelState> state_;
};

/// Compiled code on one device. It lives until its handles are gone and its launches are done, or
/// longer in the kernel cache. Copies share it, and the references that it returns last as long.
class Module {
 public:
  const std::vector<Signature>& signatures() const;
  /// By name or symbol. In SPIR-V, also by a part of a name that only one kernel has.
  Kernel kernel(std::string_view name) const;
  /// The module's only kernel. Throws, with their names, if there are several.
  Kernel kernel() const;
  /// The compiler's warnings.
  const std::string& build_log() const;

 private:
  friend runtime::Access;
  explicit Module(std::shared_ptr<runtime::ModuleState> state) : state_(std::move(state)) {}

  detail::Handle<runtime::ModuleState> state_;
};

/// Compiles code for a device, or takes it from the kernel cache, before it returns. It keeps no
/// reference to `source` or `options`. Threads that ask for the same code share one build.
Module build_module(const Device& device, const Source& source, const BuildOptions& options = {});

/// build_module for a file.
Module load_module(const Device& device, const std::filesystem::path& path,
                   const BuildOptions& options = {});

struct CacheStatistics {
  std::size_t memory_hits = 0;
  std::size_t disk_hits = 0;
  std::size_t builds = 0;
};

/// How this process's modules were obtained.
CacheStatistics cache_statistics();

}  // namespace stoker

#pragma GCC visibility pop
