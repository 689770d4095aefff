#pragma once

#include "backends/backend.hpp"
#include "backends/opencl/context.hpp"

namespace stoker::opencl {

std::unique_ptr<backend::Queue> make_queue(const Context& context, QueueHandle queue);

}  // namespace stoker::opencl
