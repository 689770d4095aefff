#include <array>

#include "backends/backend.hpp"
#include "backends/nvml.hpp"
#include "support/error.hpp"

#define STOKER_DECLARE_BACKEND(name)                                                    \
  namespace stoker::name {                                                              \
  std::vector<backend::DriverAndDevices> discover();                                    \
  backend::Device* adopt(NativeDevice native, std::span<backend::Device* const> known); \
  }
STOKER_DECLARE_BACKEND(cuda)
STOKER_DECLARE_BACKEND(level_zero)
STOKER_DECLARE_BACKEND(opencl)

namespace stoker::backend {
namespace {

[[maybe_unused]] std::vector<DriverAndDevices> not_built(const char* needs) {
  fail(ErrorCode::unsupported, "this build lacks the back end; install {} and build again", needs);
}

}  // namespace

bool Event::wait_at_most(std::chrono::nanoseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!done()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
  }
  return true;
}

ClockState Device::clock() { return nvidia_clock(properties()); }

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
  static constexpr std::array all{
#ifdef STOKER_HAS_CUDA
      Backend{"cuda", cuda::discover, cuda::adopt},
#else
      Backend{"cuda", [] { return not_built("the CUDA 12 or 13 toolkit"); }, nullptr},
#endif
#ifdef STOKER_HAS_LEVEL_ZERO
      Backend{"level_zero", level_zero::discover, level_zero::adopt},
#else
      Backend{"level_zero", [] { return not_built("libze-dev"); }, nullptr},
#endif
      Backend{"opencl", opencl::discover, opencl::adopt}};
  return all;
}

}  // namespace stoker::backend
