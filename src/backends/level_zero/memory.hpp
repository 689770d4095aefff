#pragma once

#include "backends/backend.hpp"
#include "backends/level_zero/context.hpp"

namespace stoker::level_zero {

std::unique_ptr<backend::Memory> allocate_memory(const OpenDevice& device, std::size_t size,
                                                 const AllocationOptions& options);

std::unique_ptr<backend::Memory> wrap_memory(const OpenDevice& device, void* address,
                                             std::size_t size);

/// Nothing for an address that the context did not allocate, or that this device cannot reach.
std::optional<MemoryKind> kind_at(const OpenDevice& device, const void* address);

}  // namespace stoker::level_zero
