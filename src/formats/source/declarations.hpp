#pragma once

// Finds the kernels in preprocessed OpenCL C or CUDA C++.

#include <string>
#include <string_view>
#include <vector>

#include "formats/source/c_types.hpp"

namespace stoker::formats {

/// What the compiler of an OpenCL 1.2 device with doubles defines to say so.
inline constexpr std::string_view opencl_version_macros = R"(
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define __ENDIAN_LITTLE__ 1
#define cl_khr_fp64 1
)";

/// The same for NVRTC, less `__CUDA_ARCH__`.
inline constexpr std::string_view cuda_version_macros = R"(
#define __cplusplus 202002L
#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
)";

/// Parts of the program's tokens.
struct KernelDeclaration {
  std::string name;  ///< With its namespaces.
  const Token* keyword = nullptr;
  std::vector<Tokens> parameters{};
  Tokens required_block{};  ///< The arguments of reqd_work_group_size.
  Tokens body{};            ///< With its braces; empty for a prototype.
  bool extern_c = false;
};

std::vector<KernelDeclaration> find_kernels(Tokens program, Language language);

/// `required_block` is given only where plain numbers spell it.
Signature signature_of(const KernelDeclaration& kernel, const TypeNames& types, Language language);

}  // namespace stoker::formats
