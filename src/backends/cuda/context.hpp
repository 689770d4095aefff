#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <type_traits>

#include "backends/cuda/api.hpp"
#include "backends/cuda/cublas.hpp"
#include "backends/cuda/stamp.hpp"
#include "backends/insist.hpp"
#include "stoker/properties.hpp"
#include "support/error.hpp"
#include "support/lazy.hpp"
#include "support/process.hpp"

namespace stoker::cuda {

int attribute(CUdevice device, CUdevice_attribute name);

/// 90 for sm_90.
int compute_capability(CUdevice device);

/// "13.0".
std::string driver_version();

DeviceProperties read_properties(CUdevice device);

/// An open device, which lasts as long as the process.
struct Context {
  /// With a null `adopted`, uses the primary context, as the CUDA runtime and PyTorch do.
  Context(CUdevice ordinal, CUcontext adopted, const DeviceProperties& device_properties);

  CUdevice device;
  CUcontext handle;
  const DeviceProperties& properties;
  int capability;
  /// Whether this is the context that the CUDA runtime would give a thread that has none.
  bool is_default;
  Cublas cublas;
  Lazy<StampKernel> stamp_kernel;

  /// CUDA gives only differences between events, as floats, so timestamps count from a recent one.
  std::mutex clock_mutex;
  std::shared_ptr<CUevent_st> clock_origin;
  std::chrono::nanoseconds clock_origin_time{};
};

/// Makes a context current for a scope, and leaves the caller's own choice as it was.
class CurrentContext {
 public:
  explicit CurrentContext(const Context& context);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();

 private:
  bool pushed_ = false;
};

/// Runs a driver call that releases something, from a destructor.
template <class Release>
void release_in(const Context& context, Release release) noexcept {
  if (!drivers_usable()) return;
  ignoring_errors([&] {
    backend::insist([&] {
      const CurrentContext current(context);
      const RelaxedCapture relaxed;
      release();
    });
  });
}

template <auto destroy>
struct Destroyer {
  template <class Object>
  void operator()(Object* object) const {
    release_in(*context, [&] { (api().*destroy)(object); });
  }

  const Context* context = nullptr;
};

template <class Pointer, auto destroy>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroyer<destroy>>;

using EventHandle = Handle<CUevent, &Api::cuEventDestroy>;
using GraphHandle = Handle<CUgraph, &Api::cuGraphDestroy>;
using GraphExecHandle = Handle<CUgraphExec, &Api::cuGraphExecDestroy>;
using ModuleHandle = Handle<CUmodule, &Api::cuModuleUnload>;
using StreamHandle = Handle<CUstream, &Api::cuStreamDestroy>;

}  // namespace stoker::cuda
