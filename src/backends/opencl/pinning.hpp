#pragma once

#include "backends/opencl/context.hpp"

namespace stoker::opencl {

/// Gives each of PoCL's threads a CPU of its own, if it has one thread for each CPU that they may
/// use and POCL_AFFINITY is not set. A virtual machine's scheduler often wakes several of them on
/// one CPU, and kernels of a few milliseconds then take twice as long.
void pin_pocl_threads(const Context& context);

}  // namespace stoker::opencl
