#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace stoker {

namespace runtime {
class TraceLog;
}  // namespace runtime

#pragma GCC visibility push(default)

struct TraceOptions {
  /// The trace keeps the latest spans, at under 400 bytes each, and counts those that it drops.
  std::size_t max_spans = 250'000;
};

/// Records what every thread and queue of the process does, and writes it as Chrome trace JSON.
/// Traces may overlap. STOKER_TRACE names a file for one that lasts until the process exits.
class Trace {
 public:
  /// Fails at once if the path cannot be written.
  explicit Trace(const std::filesystem::path& path, const TraceOptions& options = {});
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  /// Calls finish(), and drops its errors.
  ~Trace();

  /// Stops recording, waits for the traced work that drivers have been given, and replaces the file
  /// whole. Later calls do nothing.
  void finish();

 private:
  std::shared_ptr<runtime::TraceLog> log_;
};

/// Shows its own lifetime in every running trace, on the track of the thread that ends it. With no
/// trace it does nothing.
class TraceSpan {
 public:
  explicit TraceSpan(std::string_view name);
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan();

 private:
  std::string name_;
  std::int64_t start_ = 0;
};

}  // namespace stoker

#pragma GCC visibility pop
