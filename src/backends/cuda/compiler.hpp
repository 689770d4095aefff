#pragma once

// Turns a translation unit into something the CUDA driver loads. It needs no GPU and no CUDA
// header.

#include <string>

#include "backends/backend.hpp"
#include "formats/source/translation_unit.hpp"

namespace stoker::cuda {

/// In a kernel that came from OpenCL C, a `local` parameter is a 4-byte offset into the launch's
/// dynamic shared memory, whose start is aligned to 128 bytes.
struct CompiledImage {
  std::string image;  ///< A cubin, or PTX for the driver to compile.
  backend::ModuleInfo info;
};

/// A module has this variable if each of its kernels begins by waiting for the one before it.
inline constexpr const char* early_launch_symbol = "stoker_early_launch";

/// `capability` is 90 for sm_90. Source goes through NVRTC; PTX and cubins are only read.
CompiledImage compile(const formats::TranslationUnit& unit, int capability);

/// NVRTC's version, and a hash of all that compile() adds to a source in this language.
/// Throws an Error that says what to install if the language needs NVRTC and it is missing.
std::string compiler_identity(Language language);

}  // namespace stoker::cuda
