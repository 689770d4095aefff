// Finding devices. Each back end starts only when one of its devices is asked for.
#pragma once

#include <string_view>
#include <vector>

#include "backends/backend.hpp"
#include "stoker/device.hpp"

namespace stoker::runtime {

/// Null for an unknown name.
const backend::Backend* find_backend(std::string_view name);

/// Best first: those of one back end, or of all for an empty name.
std::vector<Device> ranked_devices(std::string_view backend_name);

/// Throws "no device `wanted`", with the devices there are and the problems of that back end.
[[noreturn]] void fail_to_find(std::string_view wanted, std::string_view backend_name);

}  // namespace stoker::runtime
