// Fitting a SPIR-V module to a device.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/spirv/binary.hpp"
#include "formats/spirv/spirv.hpp"
#include "support/text.hpp"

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

// Without their "SPV_". OpenCL drivers read modules with Khronos's translator, which ends the
// process when it meets an extension that it does not know. These are the ones for kernels.
constexpr std::string_view translator_extensions =
    "KHR_bfloat16 KHR_bit_instructions KHR_cooperative_matrix KHR_expect_assume "
    "KHR_float_controls KHR_float_controls2 KHR_fma KHR_integer_dot_product KHR_linkonce_odr "
    "KHR_no_integer_wrap_decoration KHR_non_semantic_info KHR_shader_clock KHR_subgroup_rotate "
    "KHR_uniform_group_instructions KHR_untyped_pointers EXT_arithmetic_fence "
    "EXT_image_raw10_raw12 EXT_optnone EXT_relaxed_printf_string_address_space "
    "EXT_shader_atomic_float16_add EXT_shader_atomic_float_add EXT_shader_atomic_float_min_max "
    "INTEL_16bit_atomics INTEL_2d_block_io INTEL_arbitrary_precision_fixed_point "
    "INTEL_arbitrary_precision_floating_point INTEL_arbitrary_precision_integers "
    "INTEL_arithmetic_fence INTEL_bfloat16_arithmetic INTEL_bfloat16_conversion "
    "INTEL_cache_controls INTEL_complex_float_mul_div INTEL_debug_module INTEL_float_controls2 "
    "INTEL_fp_fast_math_mode INTEL_fp_max_error INTEL_fpga_buffer_location "
    "INTEL_fpga_loop_controls INTEL_fpga_memory_accesses INTEL_fpga_memory_attributes "
    "INTEL_function_pointers INTEL_global_variable_decorations "
    "INTEL_global_variable_fpga_decorations INTEL_global_variable_host_access "
    "INTEL_hw_thread_queries INTEL_inline_assembly INTEL_int4 INTEL_joint_matrix "
    "INTEL_kernel_attributes INTEL_long_composites INTEL_loop_fuse INTEL_masked_gather_scatter "
    "INTEL_maximum_registers INTEL_media_block_io INTEL_memory_access_aliasing INTEL_optnone "
    "INTEL_predicated_io INTEL_runtime_aligned INTEL_sigmoid INTEL_split_barrier "
    "INTEL_subgroup_buffer_prefetch INTEL_subgroup_matrix_multiply_accumulate "
    "INTEL_subgroup_requirements INTEL_subgroups INTEL_tensor_float32_conversion "
    "INTEL_ternary_bitwise_function INTEL_token_type INTEL_unstructured_loop_controls "
    "INTEL_usm_storage_classes INTEL_variable_length_array INTEL_vector_compute ";

// A newer one may still be announced, under the matching OpenCL name.
bool can_be_read(std::string_view extension, std::string_view opencl_extensions) {
  if (!take_prefix(extension, "SPV_")) return false;
  return has_item(translator_extensions, extension) ||
         has_item(opencl_extensions, "cl_" + to_lower(extension));
}

bool has_feature(const SpirvSupport& support, std::string_view feature) {
  if (feature == "Float16") return support.fp16;
  if (feature == "Float64") return support.fp64;
  if (feature == "Int64Atomics") return support.int64_atomics;
  const auto* need = std::ranges::find(extension_needs, feature, &ExtensionNeed::feature);
  if (need == extension_needs.end() || !support.opencl_extensions) return true;
  return has_item(*support.opencl_extensions, need->opencl_extension);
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
    const bool readable =
        !support.opencl_extensions || can_be_read(extension, *support.opencl_extensions);
    if (!readable || !has_feature(support, extension)) return "the extension " + extension;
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
