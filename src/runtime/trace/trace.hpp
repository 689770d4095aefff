#pragma once

// What the library reports to running traces. With none, each hook is one load and a branch.

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace stoker::runtime {

class DeviceState;

inline std::atomic<bool> some_trace_runs{false};

inline bool is_tracing() { return some_trace_runs.load(std::memory_order_relaxed); }

/// Nanoseconds on the host's steady clock. Never 0.
std::int64_t trace_clock();

/// A stretch of time on a thread of the host's, or on a queue.
struct Span {
  std::string name{};
  const char* category = "";
  /// A kernel's sizes or a copy's, as the members of a JSON object.
  std::string details{};
  /// Null for the host, where `track` is a thread and not a queue.
  const DeviceState* device = nullptr;
  std::uint64_t track = 0;
  /// On the device's clock if there is one.
  std::int64_t start = 0;
  std::int64_t end = 0;
  /// When the host began it, or gave it to the driver.
  std::int64_t submitted = 0;
  /// Shared by a command and the call that submitted it; 0 for others.
  std::uint64_t link = 0;
};

/// Gives a span to each trace that was running when it was submitted.
void add_to_traces(Span span);

/// Adds a span on this thread that ends now.
void add_host_span(std::string name, const char* category, std::int64_t start,
                   std::uint64_t link = 0) noexcept;

/// Shows a scope as "verb subject". The texts outlive it.
class HostSpan {
 public:
  HostSpan(const char* category, std::string_view verb, std::string_view subject = {}) {
    if (is_tracing()) [[unlikely]]
      begin(category, verb, subject);
  }
  HostSpan(const HostSpan&) = delete;
  HostSpan& operator=(const HostSpan&) = delete;
  ~HostSpan() {
    if (start_ != 0) [[unlikely]]
      end();
  }

  /// A span of this category also names the kernels that are launched within it.
  static constexpr const char* operation = "operation";
  /// The outermost such span on this thread, or nothing.
  static std::string_view current_operation();

 private:
  void begin(const char* category, std::string_view verb, std::string_view subject);
  void end() const;

  std::int64_t start_ = 0;
  const char* category_ = nullptr;
  std::string_view verb_;
  std::string_view subject_;
};

/// Starts the trace that STOKER_TRACE asks for, once. Throws if its file cannot be written.
void start_trace_from_environment();

/// Collects the work that has finished, and writes that trace.
void finish_tracing_at_exit() noexcept;

}  // namespace stoker::runtime
