#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stoker {

/// Searches the absolute folders on the PATH.
std::optional<std::filesystem::path> find_program(std::string_view name);

/// Runs a program, with no shell, and waits for it. All that it prints goes to the new file `log`.
/// There is no exit status, since a host program that reaps its children would take it.
void run_program(const std::filesystem::path& program, std::vector<std::string> arguments,
                 const std::filesystem::path& log);

}  // namespace stoker
