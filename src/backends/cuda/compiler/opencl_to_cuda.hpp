#pragma once

#include <string>
#include <vector>

#include "formats/source/translation_unit.hpp"
#include "stoker/signature.hpp"

namespace stoker::cuda {

/// Part of the cache's key. Raise it with any change to the code made from a given source.
inline constexpr int translation_version = 3;

struct TranslatedKernel {
  Signature signature;   ///< As declared.
  std::string function;  ///< Its name in the CUDA code.
  /// If the kernel fixes its group size, a type whose template arguments are that size.
  std::string block_type;
};

struct Translation {
  std::string code;
  std::vector<std::string> options;  ///< For NVRTC.
  std::vector<TranslatedKernel> kernels;
};

/// Turns OpenCL C into CUDA C++ that includes the prelude. What it cannot express either throws
/// here or fails to compile.
Translation opencl_to_cuda(const formats::TranslationUnit& unit, int capability);

}  // namespace stoker::cuda

namespace stoker {

/// The files in prelude/, by name.
const std::map<std::string, std::string>& opencl_prelude();

}  // namespace stoker
