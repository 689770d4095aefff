#pragma once

#include "stoker/queue.hpp"
#include "triton/fit.hpp"

namespace stoker::triton {

/// Launches `grid` programs of an entry that the arguments fit, adding all that Triton hides.
/// `kernel` is built from the entry.
void launch_entry(const Queue& queue, const stoker::Kernel& kernel, const Entry& entry,
                  const Launch& launch, const Extent& grid, Arguments arguments);

}  // namespace stoker::triton
