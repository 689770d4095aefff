#pragma once

// The file that holds a device's winners. stoker/tuning.hpp has the functions that show and remove
// it.

#include <span>
#include <vector>

#include "ops/parameters.hpp"
#include "stoker/tuning.hpp"

namespace stoker::ops {

/// What the file holds now, over the usual values. A file with any fault counts as none.
ParameterValues stored_values(const Device& device);

/// The settings that differ from the usual ones.
std::vector<Setting> changed_settings(const Device& device, const ParameterValues& values);

/// Makes the folder, and throws if store_settings would.
void check_tuning_writable(const Device& device);

/// Replaces these settings in the file, and keeps its others.
void store_settings(const Device& device, std::span<const Setting> settings);

}  // namespace stoker::ops
