#pragma once

// The two ends of a launch. Between them the caller binds each of the kernel's arguments.

#include "runtime/queues/command.hpp"
#include "stoker/queue.hpp"

namespace stoker::runtime {

/// Checks that the queue can run the kernel, and gives the command an operand for each parameter.
void start_launch(const Queue& queue, Command& command, const Launch& launch);

/// Appends memory that the kernel reaches indirectly.
void add_indirect(Command& command, const Argument& memory);

/// Adds the launch's indirect memory, its structs' memory, timestamps and waits, and submits it.
void finish_launch(const Queue& queue, Command&& command, const Launch& launch);

}  // namespace stoker::runtime
