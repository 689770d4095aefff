#pragma once

#include <cstdint>

namespace stoker::backend {

inline constexpr std::uint32_t nvidia_vendor_id = 0x10de;

/// The id of the device in a PCI slot, which most drivers do not report; 0 if the system hides it.
std::uint32_t pci_device_id(unsigned domain, unsigned bus, unsigned slot);

}  // namespace stoker::backend
