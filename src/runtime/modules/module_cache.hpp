#pragma once

#include <memory>

#include "runtime/modules/module_state.hpp"

namespace stoker::runtime {

/// The module for a unit: from memory, from disk, or newly built. Threads that ask for the same one
/// share a single build, and other builds go on meanwhile.
std::shared_ptr<ModuleState> cached_module(DeviceState& device,
                                           const formats::TranslationUnit& unit);

/// Empties the cache in memory. Modules that are in use stay loaded.
void forget_modules();

}  // namespace stoker::runtime
