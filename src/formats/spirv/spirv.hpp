#pragma once

// SPIR-V modules of compute kernels, read with no device.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/signature.hpp"

namespace stoker::formats {

struct SpirvVersion {
  unsigned major = 0;
  unsigned minor = 0;

  auto operator<=>(const SpirvVersion&) const = default;
};

struct SpecConstant {
  std::uint32_t id = 0;
  std::string name{};  ///< Empty where the module keeps none.
  /// SPIR-V's integers have no sign, so an unsigned type here stands for either.
  DType type = DType::uint32;
  std::size_t size = 0;  ///< Of the value that a driver takes; 1 for a bool.
};

struct SpirvModule {
  SpirvVersion version;
  unsigned address_bits = 64;
  /// "Float64". One that is newer than SPIRV-Headers is given by its number.
  std::vector<std::string> capabilities;
  std::vector<std::string> extensions;
  std::vector<Signature> kernels;
  /// By symbol, for the kernels that fix it.
  std::map<std::string, std::uint32_t> sub_group_sizes;
  /// By symbol, for the kernels with a work_group_size_hint.
  std::map<std::string, Extent> group_size_hints;
  std::vector<SpecConstant> constants;
};

/// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool is_spirv(std::string_view bytes);

/// Checks the module's structure, every id and the types of common operands, since drivers crash or
/// exit on a damaged one. It is no full validator: SPIRV-Tools' rejects most modules that Triton
/// and DPC++ make, and that drivers run. `name` is for messages.
SpirvModule read_spirv(std::string_view bytes, std::string_view name);

/// What a device can run.
struct SpirvSupport {
  SpirvVersion version;  ///< The newest that it takes.
  bool fp16 = false;
  bool fp64 = false;
  bool int64_atomics = false;
  /// As CL_DEVICE_EXTENSIONS lists them. Without a list, those needs are left to the driver.
  std::optional<std::string> opencl_extensions{};
};

/// The newest version in a CL_DEVICE_IL_VERSION such as "SPIR-V_1.0 SPIR-V_1.2"; 0.0 for none.
SpirvVersion newest_spirv_version(std::string_view il_versions);

/// The first thing that the module needs and the device lacks, worded to follow "needs":
/// "SPIR-V 1.5", "the capability Float64".
std::optional<std::string> missing_capability(const SpirvModule& module,
                                              const SpirvSupport& support);

/// The module less SPV_INTEL_kernel_attributes, whose hints change no result but make Intel's CPU
/// runtime reject it.
std::string without_hints(std::string_view bytes, std::string_view name);

/// The module with new defaults for specialisation constants, each given by name or id.
std::string with_constants(std::string_view bytes, std::string_view name,
                           const std::map<std::string, std::string>& values);

}  // namespace stoker::formats
