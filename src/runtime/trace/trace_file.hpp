#pragma once

#include <vector>

#include "runtime/trace/trace.hpp"
#include "support/files.hpp"

namespace stoker::runtime {

/// Moves the devices' spans to the host's clock, and sorts all by their start.
void move_to_host_clock(std::vector<Span>& spans);

/// Writes Chrome trace JSON, with times counted from `origin`.
void write_trace(OutputFile& file, const std::vector<Span>& spans, std::int64_t origin,
                 std::size_t dropped);

}  // namespace stoker::runtime
