#pragma once

#include "backends/opencl/context.hpp"
#include "stoker/signature.hpp"

namespace stoker::opencl {

/// Of a program built from `code`. A struct's size is left as 0.
std::vector<Signature> read_signatures(const Context& context, cl_program program,
                                       const std::string& code);

Extent required_block(const Context& context, cl_kernel kernel);

}  // namespace stoker::opencl
