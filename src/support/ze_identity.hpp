#pragma once

// How the library knows Stoker's own Level Zero driver from a vendor's.

#include <string_view>

namespace stoker {

/// The 16 bytes of ze_driver_properties_t::uuid.
inline constexpr std::string_view ze_driver_uuid = "stoker-ze-opencl";

inline constexpr std::string_view ze_device_name_prefix = "Stoker ";

}  // namespace stoker
