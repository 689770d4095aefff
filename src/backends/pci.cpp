#include "backends/pci.hpp"

#include <fmt/core.h>

#include <fstream>

namespace stoker::backend {

std::uint32_t pci_device_id(unsigned domain, unsigned bus, unsigned slot) {
  std::ifstream file(
      fmt::format("/sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0/device", domain, bus, slot));
  std::uint32_t id = 0;
  file >> std::hex >> id;
  return id;
}

}  // namespace stoker::backend
