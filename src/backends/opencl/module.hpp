#pragma once

#include "backends/backend.hpp"
#include "backends/opencl/context.hpp"

namespace stoker::opencl {

std::unique_ptr<backend::Module> build_program(const Context& context,
                                               const formats::TranslationUnit& unit);

std::unique_ptr<backend::Module> load_program(const Context& context, const std::string& binary,
                                              backend::ModuleInfo info);

}  // namespace stoker::opencl
