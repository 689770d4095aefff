#pragma once

// Results as text and as files. Names stay text in every format, whatever they hold.

#include <filesystem>
#include <string>
#include <string_view>

#include "stoker/probe.hpp"
#include "stoker/results.hpp"

namespace stoker::bench {

#pragma GCC visibility push(default)

/// The version that to_json writes, and the newest that load_results opens.
inline constexpr int json_version = 1;

/// For a terminal.
std::string to_table(const Results& results);
std::string to_json(const Results& results);
std::string to_csv(const Results& results);
/// One page with charts, which loads nothing and has no script.
std::string to_html(const Results& results);
/// The same for a probe, with a timeline for each hardware unit.
std::string to_html(const ProbeResult& probe);

/// Opens what to_json wrote, in this release or any before it.
Results load_results(const std::filesystem::path& path);

/// A file that is replaced whole or left as it was.
class ReportFile {
 public:
  /// Fails at once if the path cannot be written, so make it before the work starts.
  explicit ReportFile(std::filesystem::path path);

  void write(std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace stoker::bench

#pragma GCC visibility pop
