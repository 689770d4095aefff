#include <array>

#include "backends/backend.hpp"
#include "support/error.hpp"

namespace stoker::opencl {
std::vector<backend::DriverAndDevices> discover();
backend::Device* adopt(NativeDevice native, std::span<backend::Device* const> known);
}  // namespace stoker::opencl

namespace stoker::cuda {
#ifdef STOKER_HAS_CUDA
std::vector<backend::DriverAndDevices> discover();
backend::Device* adopt(NativeDevice native, std::span<backend::Device* const> known);
#else
static std::vector<backend::DriverAndDevices> discover() {
  fail(ErrorCode::unsupported,
       "this build has no CUDA back end; install the CUDA 12 or 13 toolkit and build again");
}
static constexpr auto adopt = nullptr;  // Never called for a back end with no driver.
#endif
}  // namespace stoker::cuda

namespace stoker::backend {

std::vector<KernelTimes> Device::kernel_times(std::span<const KernelTicks> records) {
  using std::chrono::nanoseconds;
  std::vector<KernelTimes> times;
  for (const KernelTicks& ticks : records) {
    times.push_back({.start = nanoseconds(ticks.global_start),
                     .global = nanoseconds(ticks.global_end - ticks.global_start),
                     .context = nanoseconds(ticks.context_end - ticks.context_start)});
  }
  return times;
}

std::span<const Backend> backends() {
  static constexpr std::array all{Backend{"cuda", cuda::discover, cuda::adopt},
                                  Backend{"opencl", opencl::discover, opencl::adopt}};
  return all;
}

}  // namespace stoker::backend
