#include "backends/spirv.hpp"

#include "support/error.hpp"

namespace stoker::backend {

CheckedSpirv check_spirv(std::string_view bytes, std::string_view name,
                         const formats::SpirvSupport& support, const DeviceProperties& device) {
  formats::SpirvModule module = formats::read_spirv(bytes, name);
  if (const auto missing = missing_capability(module, support)) {
    fail(ErrorCode::unsupported, "cannot build '{}': it needs {}, which {} lacks", name, *missing,
         device.name);
  }
  const bool rejects_hints = device.type == DeviceType::cpu;
  return {rejects_hints ? formats::without_hints(bytes, name) : std::string(bytes),
          std::move(module.kernels)};
}

}  // namespace stoker::backend
