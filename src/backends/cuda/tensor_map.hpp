#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/context.hpp"

namespace stoker::cuda {

TensorMap encode_tensor_map(const Context& context, void* address, const TensorLayout& layout);

}  // namespace stoker::cuda
