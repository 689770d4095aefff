#pragma once

#include <vector>

#include "runtime/trace/trace.hpp"

namespace stoker::runtime {

/// Moves the devices' spans to the host's clock, and sorts all by their start.
void move_to_host_clock(std::vector<Span>& spans);

}  // namespace stoker::runtime
