#pragma once

#include "runtime/queues/command.hpp"
#include "stoker/argument.hpp"

namespace stoker::runtime {

/// Checks each argument against its parameter, and puts it in that operand of a new launch.
void bind_arguments(Command& launch, std::span<const Argument> arguments);

/// The same for one argument of a launch that has them all.
void rebind_argument(Command& launch, std::size_t index, const Argument& argument);

/// Puts an argument whose type the caller has checked in operand `index` of a new launch.
void bind_checked(Command& launch, std::size_t index, const Argument& argument);

/// Puts an entry of Launch::indirect in operand `index`.
void bind_indirect(Command& launch, std::size_t index, const Argument& argument);

/// Appends Launch::timestamps as the last operand.
void add_timestamps(Command& launch, const Buffer& record);

}  // namespace stoker::runtime
