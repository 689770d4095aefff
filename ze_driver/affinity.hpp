#pragma once

#include <deque>

#include "device.hpp"

namespace stoker::ze {

/// What zeDeviceGet lists under ZE_FLAT_DEVICE_HIERARCHY and ZE_AFFINITY_MASK.
std::vector<Device*> devices_to_show(std::deque<Device>& roots);

}  // namespace stoker::ze
