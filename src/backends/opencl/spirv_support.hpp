#pragma once

#include "backends/opencl/api.hpp"
#include "formats/spirv/spirv.hpp"

namespace stoker::opencl {

/// The version is 0.0 for a device that takes no SPIR-V.
inline formats::SpirvSupport spirv_support(cl_device_id device) {
  const auto text = [&](cl_device_info name) {
    return query_text(api().clGetDeviceInfo, device, name);
  };
  const std::string version = text(CL_DEVICE_VERSION);
  const bool too_old = version.starts_with("OpenCL 1.") || version.starts_with("OpenCL 2.0");
  if (too_old || api().clCreateProgramWithIL == nullptr) return {};
  const std::string extensions = text(CL_DEVICE_EXTENSIONS) + " ";
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  return {.version = formats::newest_spirv_version(text(CL_DEVICE_IL_VERSION)),
          .fp16 = has("cl_khr_fp16 "),
          .fp64 = has("cl_khr_fp64 "),
          .int64_atomics = has("cl_khr_int64_base_atomics "),
          .opencl_extensions = extensions};
}

}  // namespace stoker::opencl
