#include "stoker/trace.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <deque>

#include "runtime/trace/host_clock.hpp"
#include "runtime/trace/queue_track.hpp"
#include "runtime/trace/trace_file.hpp"
#include "support/error.hpp"
#include "support/lazy.hpp"
#include "support/process.hpp"

namespace stoker {
namespace runtime {

/// The state behind a Trace.
class TraceLog {
 public:
  TraceLog(const std::filesystem::path& path, const TraceOptions& options);

  void add(const Span& span);
  void finish(bool wait);

 private:
  OutputFile file_;
  const std::size_t capacity_;
  const pid_t process_ = getpid();
  const std::int64_t start_ = trace_clock();
  std::atomic<std::int64_t> end_{INT64_MAX};
  std::deque<Span> spans_;
  std::size_t dropped_ = 0;
};

namespace {

/// Its lock also guards the spans of each log in it.
struct RunningTraces {
  std::mutex mutex;
  std::vector<TraceLog*> logs;
};

thread_local const HostSpan* outermost_operation = nullptr;

// A forked child's copy of the lock may be held for ever.
template <class Change>
void with_running_traces(Change change) {
  if (is_forked_child()) return;
  auto& running = immortal<RunningTraces>();
  const std::lock_guard lock(running.mutex);
  change(running.logs);
}

// Empty unless Open MPI, MPICH, torchrun or Slurm started this process as one of several.
std::string_view rank_among_several() {
  constexpr std::array<std::pair<const char*, const char*>, 4> launchers{
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"RANK", "WORLD_SIZE"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  for (const auto& [rank, size] : launchers) {
    const std::string_view count = environment(size);
    if (!environment(rank).empty() && !count.empty() && count != "1") return environment(rank);
  }
  return {};
}

// Each process replaces its file whole, so the ranks of a job must not share one.
std::filesystem::path path_for_this_process(std::string name) {
  if (const std::size_t mark = name.find("%p"); mark != std::string::npos)
    return name.replace(mark, 2, std::to_string(getpid()));
  std::filesystem::path path(name);
  const std::string_view rank = rank_among_several();
  if (std::error_code absent; rank.empty() || is_other(path, absent)) return path;
  return path.replace_extension(fmt::format("rank{}{}", rank, path.extension().string()));
}

struct EnvironmentTrace {
  EnvironmentTrace() {
    const std::string name(environment("STOKER_TRACE"));
    if (name.empty()) return;
    try {
      log.emplace(path_for_this_process(name), TraceOptions{});
    } catch (const Error& error) {
      fail(error.code(), "STOKER_TRACE: {}", error.what());
    }
    // With no device there is no other exit handler.
    if (std::atexit(finish_tracing_at_exit) != 0)
      fail(ErrorCode::system, "cannot register an exit handler");
  }

  std::optional<TraceLog> log;
};

}  // namespace

TraceLog::TraceLog(const std::filesystem::path& path, const TraceOptions& options)
    : file_(path), capacity_(options.max_spans) {
  if (capacity_ == 0) bad_input("Trace: max_spans is 0; give at least 1");
  with_running_traces([&](auto& logs) {
    logs.push_back(this);
    some_trace_runs = true;
  });
}

void TraceLog::add(const Span& span) {
  if (span.submitted < start_ || span.submitted > end_) return;
  if (spans_.size() == capacity_) {
    spans_.pop_front();
    ++dropped_;
  }
  spans_.push_back(span);
}

void TraceLog::finish(bool wait) {
  std::int64_t running = INT64_MAX;
  if (!end_.compare_exchange_strong(running, trace_clock())) return;
  const bool is_ours = getpid() == process_;
  if (is_ours) ignoring_errors([&] { QueueTrack::collect_all(wait); });
  with_running_traces([&](auto& logs) {
    std::erase(logs, this);
    some_trace_runs = !logs.empty();
  });
  if (!is_ours) return;
  std::vector<Span> spans(std::move_iterator(spans_.begin()), std::move_iterator(spans_.end()));
  spans_ = {};
  move_to_host_clock(spans);
  write_trace(file_, spans, start_, dropped_);
}

std::int64_t trace_clock() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count() | 1;
}

void add_to_traces(Span span) {
  constexpr std::size_t longest_name = 200;
  if (span.name.size() > longest_name) span.name.replace(longest_name - 3, span.name.size(), "...");
  with_running_traces([&](const auto& logs) {
    for (TraceLog* log : logs) log->add(span);
  });
}

void add_host_span(std::string name, const char* category, std::int64_t start,
                   std::uint64_t link) noexcept {
  // A new thread often gets the handle of one that ended, so short-lived ones share a few tracks.
  const std::uint64_t track = pthread_self();
  ignoring_errors([&] {
    add_to_traces({.name = std::move(name),
                   .category = category,
                   .track = track,
                   .start = start,
                   .end = trace_clock(),
                   .submitted = start,
                   .link = link});
  });
}

void HostSpan::begin(const char* category, std::string_view verb, std::string_view subject) {
  category_ = category;
  verb_ = verb;
  subject_ = subject;
  if (outermost_operation == nullptr && std::string_view(category) == operation)
    outermost_operation = this;
  start_ = trace_clock();
}

void HostSpan::end() const {
  if (outermost_operation == this) outermost_operation = nullptr;
  ignoring_errors([&] {
    add_host_span(fmt::format("{}{}{}", verb_, subject_.empty() ? "" : " ", subject_), category_,
                  start_);
  });
}

std::string_view HostSpan::current_operation() {
  return outermost_operation == nullptr ? "" : outermost_operation->verb_;
}

void start_trace_from_environment() { immortal<Lazy<EnvironmentTrace>>().get(); }

void finish_tracing_at_exit() noexcept {
  ignoring_errors([] {
    // A static Trace ends later, when no driver may be asked.
    if (is_tracing() && drivers_usable()) QueueTrack::collect_all(false);
    auto& started = immortal<Lazy<EnvironmentTrace>>();
    if (!started.has_value()) return;
    if (std::optional<TraceLog>& log = started.get().log) log->finish(false);
  });
}

}  // namespace runtime

Trace::Trace(const std::filesystem::path& path, const TraceOptions& options)
    : log_(std::make_shared<runtime::TraceLog>(path, options)) {}

Trace::~Trace() {
  ignoring_errors([&] { finish(); });
}

void Trace::finish() { log_->finish(true); }

TraceSpan::TraceSpan(std::string_view name) {
  if (!runtime::is_tracing()) return;
  name_ = name;
  start_ = runtime::trace_clock();
}

TraceSpan::~TraceSpan() {
  if (start_ != 0) runtime::add_host_span(std::move(name_), "user", start_);
}

}  // namespace stoker
