#include "backends/pci.hpp"

#include <fmt/core.h>

#include <fstream>

#include "support/text.hpp"

namespace stoker::backend {

void set_pci_slot(DeviceProperties& device, unsigned domain, unsigned bus, unsigned slot) {
  device.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.0", domain, bus, slot);
  std::ifstream file("/sys/bus/pci/devices/" + device.pci_address + "/device");
  file >> std::hex >> device.device_id;
}

std::size_t nvidia_capability(const DeviceProperties& device) {
  const std::string_view name = device.architecture;
  return name.starts_with("sm_") ? parse_whole<std::size_t>(name.substr(3)).value_or(0) : 0;
}

}  // namespace stoker::backend
