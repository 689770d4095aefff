#pragma once

#include "stoker/module.hpp"

namespace stoker::runtime {

/// Launches of Stoker's own kernels need fewer checks.
enum class Author { user, stoker };

Module build_module(const Device& device, const Source& source, const BuildOptions& options,
                    Author author);

}  // namespace stoker::runtime
