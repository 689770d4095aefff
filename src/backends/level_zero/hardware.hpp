#pragma once

#include <cstdint>

#include "backends/level_zero/api.hpp"
#include "backends/level_zero/ticks.hpp"
#include "formats/spirv/spirv.hpp"
#include "stoker/properties.hpp"

namespace stoker::level_zero {

/// All that a driver says of one device.
struct Hardware {
  Hardware(ze_driver_handle_t its_driver, ze_device_handle_t its_device);

  /// Whether this device can use the other's memory.
  bool reaches(ze_device_handle_t other) const;

  ze_driver_handle_t driver;
  ze_device_handle_t device;
  DeviceProperties properties;

  std::uint32_t compute_group = 0;
  /// A group that only copies, if there is one.
  std::uint32_t copy_group = 0;
  /// Larger allocations need the relaxed limits extension.
  std::size_t ordinary_allocation_limit = 0;
  formats::SpirvSupport spirv;
  bool rounds_divisions = false;
  TickFormat global_ticks;
  TickFormat kernel_ticks;
};

/// "1.3.24595".
std::string driver_version(ze_driver_handle_t driver);

/// Whether this is libze_stoker.so.
bool is_stokers_own(ze_driver_handle_t driver);

}  // namespace stoker::level_zero
