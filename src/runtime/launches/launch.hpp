#pragma once

// The two ends of a launch. Between them the caller binds each of the kernel's arguments.

#include "runtime/access.hpp"
#include "runtime/queues/submit.hpp"
#include "stoker/queue.hpp"
#include "support/recycled.hpp"

namespace stoker::runtime {

/// Its operands stay from one launch to the next. They own nothing, and binding replaces them.
struct LaunchCommand : Command {
  void clear() { uses.clear(); }
};

/// Checks that the queue can run the kernel, and gives the command an operand for each parameter.
/// The caller fills in the geometry that it returns.
backend::LaunchKernel& start_launch(const Queue& queue, LaunchCommand& command,
                                    const KernelState& kernel, bool specialised);

/// Appends memory that the kernel reaches indirectly.
void add_indirect(Command& command, const Argument& memory);

/// Adds the launch's indirect memory, its structs' memory, timestamps and waits.
void complete_launch(const Queue& queue, Command& command, const Launch& launch);

STOKER_NO_FRAME void finish_launch(const Queue& queue, Command& command, const Launch& launch) {
  complete_launch(queue, command, launch);
  submit(Access::state(queue), command);
}

}  // namespace stoker::runtime
