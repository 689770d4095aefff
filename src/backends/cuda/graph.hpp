#pragma once

#include "backends/backend.hpp"
#include "backends/cuda/context.hpp"

namespace stoker::cuda {

std::unique_ptr<backend::Graph> make_graph(Context& context,
                                           std::span<const backend::Command> commands,
                                           bool unordered);

}  // namespace stoker::cuda
