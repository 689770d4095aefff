#pragma once

#include "runtime/modules/module_state.hpp"
#include "stoker/launch.hpp"

namespace stoker::runtime {

/// Settles a launch's grid and block, and checks them against the kernel and its device.
backend::LaunchKernel resolve_geometry(const KernelState& kernel, const Launch& launch);

/// The part of that check which a new grid needs.
void check_grid(const KernelState& kernel, const backend::LaunchKernel& launch);

/// Checks that a launch's local memory, with the kernel's own, fits the device.
void check_local_memory(const KernelState& kernel, const backend::Command& launch);

}  // namespace stoker::runtime
