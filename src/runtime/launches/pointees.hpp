#pragma once

#include "runtime/queues/command.hpp"

namespace stoker::runtime {

/// Adds to a launch's indirect operands the buffers that its structs point into, in place of those
/// that an earlier call added. Any aligned word that is the address of a live buffer counts. A
/// tensor map holds its address as such a word.
void find_pointees(Command& launch);

}  // namespace stoker::runtime
