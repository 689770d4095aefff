#pragma once

#include <string>
#include <string_view>

namespace stoker::ze {

/// What zeModuleGetNativeBinary gives. The SPIR-V comes along for its signatures.
struct NativeBinary {
  std::string_view device;  ///< Device::identity.
  std::string_view flags;
  std::string_view spirv;
  std::string_view program;  ///< OpenCL's own binary.
};

std::string pack(const NativeBinary& binary);

/// Refuses bytes that pack did not make, or that have changed since. The result views `bytes`.
NativeBinary unpack(std::string_view bytes);

}  // namespace stoker::ze
