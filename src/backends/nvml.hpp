#pragma once

#include <string>

#include "backends/backend.hpp"

namespace stoker::backend {

/// What NVIDIA's management library tells of a GPU's clock. Nothing, if it or the GPU is not there.
ClockState nvidia_clock(const DeviceProperties& device);

}  // namespace stoker::backend
