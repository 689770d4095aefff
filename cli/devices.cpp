#include "json.hpp"

namespace stoker::cli {
namespace {

// Asking opens the device, which another process may hold. It is listed all the same.
std::optional<std::size_t> free_memory_of(const Device& device) {
  try {
    return device.free_memory();
  } catch (const Error&) {
    return std::nullopt;
  }
}

void print_device(const ListedDevice& listed) {
  const DeviceProperties& device = listed.device.properties();
  fmt::print("{}  {}\n", listed.device.id(), device.name);
  fmt::print("  {}{}{} from {}, driver {}\n", device.architecture,
             device.architecture.empty() ? "" : " ", name_of(device.type), device.vendor,
             device.driver_version);
  fmt::print("  {} compute units at {} MHz, groups of up to {}{}{}\n", device.compute_units,
             device.clock_mhz, device.max_group_size, device.float16 ? ", float16" : "",
             device.float64 ? ", float64" : "");
  fmt::print("  {} of memory{}, {} in one allocation, {} local\n",
             format_bytes(device.total_memory),
             listed.free_memory ? fmt::format(" ({} free)", format_bytes(*listed.free_memory)) : "",
             format_bytes(device.max_allocation), format_bytes(device.local_memory));
  fmt::print("  {}\n", describe(stored_tuning(listed.device)));
  if (const std::vector<Device> parts = listed.device.sub_devices(); !parts.empty()) {
    fmt::print("  sub-devices {} to {}\n", parts.front().id(), parts.back().id());
  }
}

}  // namespace

void devices_command(const CommonOptions& common) {
  std::vector<ListedDevice> listed;
  for (const Device& device :
       common.device.empty() ? devices() : std::vector{chosen_device(common)}) {
    listed.push_back({device, free_memory_of(device)});
  }
  if (common.json) return print_json(listed);
  for (const ListedDevice& device : listed) print_device(device);
  if (listed.empty()) fmt::print("No device was found.\n");
  if (!common.device.empty()) return;
  for (const Driver& driver : drivers()) {
    if (!driver.problem.empty()) fmt::print("\n{}: {}\n", driver.backend, driver.problem);
  }
}

}  // namespace stoker::cli
