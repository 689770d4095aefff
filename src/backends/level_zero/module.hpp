#pragma once

#include "backends/backend.hpp"
#include "backends/level_zero/context.hpp"

namespace stoker::level_zero {

/// From SPIR-V, or from OpenCL C by way of it.
std::unique_ptr<backend::Module> build_module(const OpenDevice& device,
                                              const formats::TranslationUnit& unit);

std::unique_ptr<backend::Module> load_native(const OpenDevice& device, const std::string& binary,
                                             backend::ModuleInfo info);

}  // namespace stoker::level_zero
