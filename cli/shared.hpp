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

/// A file that a result will replace.
class Output {
 public:
  /// Fails at once if the path cannot be written.
  explicit Output(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  void write(const Array& array);
  void commit() { file_->commit(); }

 private:
  std::filesystem::path path_;
  std::optional<NpyOutput> file_;
};

/// One line on whether a device is tuned.
std::string describe(const StoredTuning& stored);

/// "12.3 us", "4.56 ms".
std::string format_seconds(double seconds);

}  // namespace stoker::cli
