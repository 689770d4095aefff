#pragma once

#include "backends/backend.hpp"
#include "backends/opencl/context.hpp"

namespace stoker::opencl {

/// Memory with an address is SVM; any other is a `cl_mem`.
std::unique_ptr<backend::Memory> allocate_memory(const Context& context, std::size_t size,
                                                 const AllocationOptions& options);

std::unique_ptr<backend::Memory> wrap_memory(const Context& context, NativeMemory memory,
                                             std::size_t size);

/// The `cl_mem` behind memory that has no address, unmapped so that a command may use it.
cl_mem buffer_for_command(backend::Memory& memory);

/// Moves memory that has no address, and returns the driver's status. `event` may be null.
cl_int enqueue_migration(cl_command_queue queue, backend::Memory& memory,
                         cl_mem_migration_flags flags, cl_event* event);

/// A `cl_mem` that starts at the operand's offset, for a kernel argument.
MemoryHandle sub_buffer(const backend::Operand& operand);

}  // namespace stoker::opencl
