// Fitting a SPIR-V module to a device.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/spirv.hpp"
#include "formats/spirv_binary.hpp"

namespace stoker::formats {
namespace {

struct ExtensionNeed {
  std::string_view feature;  // A SPIR-V capability or extension.
  std::string_view opencl_extension;
};

// From the OpenCL SPIR-V environment specification and Intel's extensions to it. What is not listed
// is left to the driver, as drivers take much that they do not announce.
constexpr auto extension_needs = std::to_array<ExtensionNeed>({
    {"AtomicFloat16AddEXT", "cl_ext_float_atomics"},
    {"AtomicFloat32AddEXT", "cl_ext_float_atomics"},
    {"AtomicFloat64AddEXT", "cl_ext_float_atomics"},
    {"AtomicFloat16MinMaxEXT", "cl_ext_float_atomics"},
    {"AtomicFloat32MinMaxEXT", "cl_ext_float_atomics"},
    {"AtomicFloat64MinMaxEXT", "cl_ext_float_atomics"},
    {"GroupNonUniformArithmetic", "cl_khr_subgroup_non_uniform_arithmetic"},
    {"GroupNonUniformBallot", "cl_khr_subgroup_ballot"},
    {"GroupNonUniformClustered", "cl_khr_subgroup_clustered_reduce"},
    {"GroupNonUniformShuffle", "cl_khr_subgroup_shuffle"},
    {"GroupNonUniformShuffleRelative", "cl_khr_subgroup_shuffle_relative"},
    {"GroupNonUniformVote", "cl_khr_subgroup_non_uniform_vote"},
    {"SubgroupBufferBlockIOINTEL", "cl_intel_subgroups"},
    {"SubgroupShuffleINTEL", "cl_intel_subgroups"},
    {"SPV_INTEL_2d_block_io", "cl_intel_subgroup_2d_block_io"},
    {"SPV_INTEL_media_block_io", "cl_intel_media_block_io"},
    {"SPV_INTEL_subgroup_matrix_multiply_accumulate",
     "cl_intel_subgroup_matrix_multiply_accumulate"},
});

bool has_feature(const SpirvSupport& support, std::string_view feature) {
  if (feature == "Float16") return support.fp16;
  if (feature == "Float64") return support.fp64;
  if (feature == "Int64Atomics") return support.int64_atomics;
  const auto* need = std::ranges::find(extension_needs, feature, &ExtensionNeed::feature);
  if (need == extension_needs.end() || !support.opencl_extensions) return true;
  return fmt::format(" {} ", *support.opencl_extensions)
             .find(fmt::format(" {} ", need->opencl_extension)) != std::string::npos;
}

bool is_hint(const spirv::Instruction& instruction) {
  switch (instruction.op()) {
    case spv::Op::OpCapability:
      return static_cast<spv::Capability>(instruction[0]) ==
                 spv::Capability::KernelAttributesINTEL ||
             static_cast<spv::Capability>(instruction[0]) ==
                 spv::Capability::FPGAKernelAttributesINTEL;
    case spv::Op::OpExtension: return instruction.text(0) == "SPV_INTEL_kernel_attributes";
    case spv::Op::OpExecutionMode: {
      const auto mode = static_cast<spv::ExecutionMode>(instruction[1]);
      return (mode >= spv::ExecutionMode::MaxWorkgroupSizeINTEL &&
              mode <= spv::ExecutionMode::NumSIMDWorkitemsINTEL) ||
             mode == spv::ExecutionMode::SchedulerTargetFmaxMhzINTEL;
    }
    default: return false;
  }
}

}  // namespace

SpirvVersion newest_spirv_version(std::string_view il_versions) {
  constexpr std::string_view prefix = "SPIR-V_1.";
  SpirvVersion newest;
  for (std::size_t at = il_versions.find(prefix); at != std::string_view::npos;
       at = il_versions.find(prefix)) {
    il_versions.remove_prefix(at + prefix.size());
    SpirvVersion version{.major = 1};
    std::from_chars(il_versions.data(), il_versions.data() + il_versions.size(), version.minor);
    newest = std::max(newest, version);
  }
  return newest;
}

std::optional<std::string> missing_capability(const SpirvModule& module,
                                              const SpirvSupport& support) {
  if (module.version > support.version) {
    return fmt::format("SPIR-V {}.{}", module.version.major, module.version.minor);
  }
  if (module.address_bits != 8 * sizeof(void*)) {
    return fmt::format("{}-bit addresses", module.address_bits);
  }
  for (const std::string& capability : module.capabilities) {
    if (!has_feature(support, capability)) return "the capability " + capability;
  }
  for (const std::string& extension : module.extensions) {
    if (!has_feature(support, extension)) return "the extension " + extension;
  }
  return std::nullopt;
}

std::string without_hints(std::string_view bytes, std::string_view name) {
  const spirv::Binary binary(bytes, name);
  std::string kept(bytes.substr(0, spirv::header_words * sizeof(spirv::Word)));
  for (const spirv::Instruction& instruction : binary.instructions()) {
    if (is_hint(instruction)) continue;
    kept.append(reinterpret_cast<const char*>(instruction.words().data()),
                instruction.words().size_bytes());
  }
  return kept;
}

}  // namespace stoker::formats
