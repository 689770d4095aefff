#pragma once

// What several commands need.

#include <fmt/core.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "commands.hpp"
#include "stoker/error.hpp"
#include "stoker/npy.hpp"
#include "stoker/triton.hpp"
#include "stoker/tuning.hpp"
#include "stoker/units.hpp"

namespace stoker::cli {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ErrorCode::bad_input, fmt::format(format, std::forward<Args>(args)...));
}

Device chosen_device(const CommonOptions& common);

/// Shows the compiler's warnings on standard error.
Module build_and_warn(const Device& device, const Source& source, const BuildOptions& options);

/// Whether writing one would replace the other, which is never so for a pipe or device.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// One line on whether a device is tuned.
std::string describe(const StoredTuning& stored);

/// "12.3 us", "4.56 ms".
std::string format_seconds(double seconds);

}  // namespace stoker::cli
