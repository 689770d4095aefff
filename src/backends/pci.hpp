#pragma once

#include <cstdint>

#include "stoker/properties.hpp"

namespace stoker::backend {

inline constexpr std::uint32_t nvidia_vendor_id = 0x10de;
inline constexpr std::uint32_t intel_vendor_id = 0x8086;

/// Sets the PCI address, and the id of the device there, which most drivers do not report. The id
/// is 0 if the system hides it.
void set_pci_slot(DeviceProperties& device, unsigned domain, unsigned bus, unsigned slot);

/// 90 for "sm_90", and 0 for a device of another make.
std::size_t nvidia_capability(const DeviceProperties& device);

/// With Intel's own driver, and not Stoker's.
inline bool is_intel_gpu(const DeviceProperties& device) {
  return device.vendor_id == intel_vendor_id && device.type == DeviceType::gpu && !device.emulated;
}

}  // namespace stoker::backend
