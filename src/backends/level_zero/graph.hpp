#pragma once

#include "backends/backend.hpp"
#include "backends/level_zero/context.hpp"

namespace stoker::level_zero {

/// Null where the commands must be replayed one by one.
std::unique_ptr<backend::Graph> make_graph(const OpenDevice& device,
                                           std::span<const backend::Command> commands,
                                           bool unordered);

}  // namespace stoker::level_zero
