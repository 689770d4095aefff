#include "backends/pci.hpp"

#include <fmt/core.h>

#include <fstream>

namespace stoker::backend {

void set_pci_slot(DeviceProperties& device, unsigned domain, unsigned bus, unsigned slot) {
  device.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.0", domain, bus, slot);
  std::ifstream file("/sys/bus/pci/devices/" + device.pci_address + "/device");
  file >> std::hex >> device.device_id;
}

}  // namespace stoker::backend
