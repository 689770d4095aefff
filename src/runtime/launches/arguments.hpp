#pragma once

#include "runtime/queues/command.hpp"
#include "stoker/argument.hpp"

namespace stoker::runtime {

/// Checks an argument against its parameter, and puts it in operand `index` of a launch.
void bind_argument(Command& launch, std::size_t index, const Argument& argument);

/// The same for an argument whose type the caller has checked.
void bind_checked(Command& launch, std::size_t index, const Argument& argument);

/// Puts an entry of Launch::indirect in operand `index`.
void bind_indirect(Command& launch, std::size_t index, const Argument& argument);

/// Appends Launch::timestamps as the last operand.
void add_timestamps(Command& launch, const Buffer& record);

}  // namespace stoker::runtime
