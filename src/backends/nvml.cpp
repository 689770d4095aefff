// The library comes with the driver but its header does not, so the few calls are declared here.

#include "backends/nvml.hpp"

#include "backends/pci.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"

namespace stoker::backend {
namespace {

struct Nvml {
  Nvml() {
    ignoring_errors([&] {
      const SharedLibrary library({"libnvidia-ml.so.1"}, "");
      int (*start)() = nullptr;
      library.load(start, "nvmlInit_v2");
      library.load(find_device, "nvmlDeviceGetHandleByPciBusId_v2");
      library.load(read_clock, "nvmlDeviceGetClockInfo");
      library.load_optional(read_reasons, "nvmlDeviceGetCurrentClocksEventReasons");
      if (read_reasons == nullptr)
        library.load(read_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons");
      started = start() == 0;
    });
  }

  // Each returns 0 for success.
  int (*find_device)(const char* pci_address, void** device) = nullptr;
  int (*read_clock)(void* device, int clock, unsigned* mhz) = nullptr;
  int (*read_reasons)(void* device, unsigned long long* reasons) = nullptr;
  bool started = false;
};

}  // namespace

ClockState nvidia_clock(const DeviceProperties& device) {
  if (device.vendor_id != nvidia_vendor_id || device.pci_address.empty()) return {};
  const Nvml& nvml = immortal<Nvml>();
  void* handle = nullptr;
  if (!nvml.started || nvml.find_device(device.pci_address.c_str(), &handle) != 0) return {};

  constexpr int sm_clock = 1;
  ClockState state;
  if (nvml.read_clock(handle, sm_clock, &state.mhz) != 0) state.mhz = 0;
  unsigned long long reasons = 0;
  if (nvml.read_reasons(handle, &reasons) != 0) return state;
  // The other bits say that the GPU is idle, or that someone chose its clock.
  constexpr unsigned power_cap = 0x4, hardware_slowdown = 0x8, power_brake = 0x80;
  constexpr unsigned thermal_by_driver = 0x20, thermal_by_hardware = 0x40;
  if ((reasons & (power_cap | power_brake)) != 0) state.throttling.emplace_back("power");
  if ((reasons & (thermal_by_driver | thermal_by_hardware)) != 0)
    state.throttling.emplace_back("thermal");
  if ((reasons & hardware_slowdown) != 0) state.throttling.emplace_back("hardware");
  return state;
}

}  // namespace stoker::backend
