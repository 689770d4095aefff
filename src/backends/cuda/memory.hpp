#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/context.hpp"

namespace stoker::cuda {

std::unique_ptr<backend::Memory> allocate_memory(const Context& context, std::size_t size,
                                                 const AllocationOptions& options);

std::unique_ptr<backend::Memory> wrap_memory(const Context& context, void* address,
                                             std::size_t size);

bool is_reachable(const Context& context, const void* address);

}  // namespace stoker::cuda
