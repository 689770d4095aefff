#pragma once

#include <vector>

#include "runtime/trace/trace.hpp"
#include "support/files.hpp"

namespace stoker::runtime {

/// Writes Chrome trace JSON, with times counted from `origin`.
void write_trace(OutputFile& file, const std::vector<Span>& spans, std::int64_t origin,
                 std::size_t dropped);

}  // namespace stoker::runtime
