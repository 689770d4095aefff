#include "backends/cuda/context.hpp"

namespace stoker::cuda {

Context::Context(CUdevice ordinal, CUcontext adopted, const DeviceProperties& device_properties)
    : device(ordinal),
      handle(adopted),
      properties(device_properties),
      capability(compute_capability(ordinal)),
      is_default(adopted == nullptr && ordinal == 0) {
  if (handle == nullptr) {
    check(api().cuDevicePrimaryCtxRetain(&handle, device), "opening the device");
  }
}

CurrentContext::CurrentContext(const Context& context) {
  CUcontext current = nullptr;
  check(api().cuCtxGetCurrent(&current), "selecting the device");
  if (current == context.handle) return;
  // Leaving the default context in place changes nothing for the caller, and spares later calls
  // the switch.
  const bool keep = current == nullptr && context.is_default;
  check((keep ? api().cuCtxSetCurrent : api().cuCtxPushCurrent)(context.handle),
        "selecting the device");
  pushed_ = !keep;
}

CurrentContext::~CurrentContext() {
  CUcontext popped = nullptr;
  if (pushed_) api().cuCtxPopCurrent(&popped);
}

}  // namespace stoker::cuda
