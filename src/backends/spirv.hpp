#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/spirv/spirv.hpp"
#include "stoker/properties.hpp"

namespace stoker::backend {

struct CheckedSpirv {
  std::string bytes;  ///< What to give the driver.
  std::vector<Signature> signatures;
};

/// Reads a module, and refuses one that is damaged or needs what the device lacks.
CheckedSpirv check_spirv(std::string_view bytes, std::string_view name,
                         const formats::SpirvSupport& support, const DeviceProperties& device);

}  // namespace stoker::backend
