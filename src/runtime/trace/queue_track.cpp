#include "runtime/trace/queue_track.hpp"

#include "runtime/modules/module_state.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/weak_set.hpp"

namespace stoker::runtime {
namespace {

std::atomic<std::uint64_t> last_track_number{0};
std::atomic<std::uint64_t> last_link{0};

// "add: elementwise", but "softmax_rows", which says enough.
std::string with_operation(const std::string& kernel) {
  const std::string_view operation = HostSpan::current_operation();
  if (operation.empty() || kernel.starts_with(operation)) return kernel;
  return fmt::format("{}: {}", operation, kernel);
}

const char* copy_name(const backend::Operand& to, const backend::Operand& from) {
  const auto on_host = [](const backend::Operand& side) {
    return side.memory == nullptr || side.memory->kind() == MemoryKind::host;
  };
  if (on_host(to) == on_host(from)) return "copy";
  return on_host(to) ? "copy to host" : "copy to device";
}

Span describe_command(const Command& command) {
  const auto& [action, operands] = command.work;
  if (const auto* launch = std::get_if<backend::LaunchKernel>(&action)) {
    return {with_operation(command.kernel->signature->name), "kernel",
            fmt::format(R"("grid":"{}","block":"{}")", to_string(launch->grid),
                        to_string(launch->block))};
  }
  if (const auto* gemm = std::get_if<backend::Gemm>(&action)) {
    return {with_operation("vendor gemm"), "kernel",
            fmt::format(R"("shape":"{}x{}x{}")", gemm->m, gemm->k, gemm->n)};
  }
  if (operands.empty()) return {"command list", "list"};
  const char* name = std::holds_alternative<backend::Fill>(action) ? "fill" : "prefetch";
  if (std::holds_alternative<backend::Copy>(action)) name = copy_name(operands[0], operands[1]);
  return {name, "memory", fmt::format(R"("bytes":{})", operands[0].size)};
}

}  // namespace

QueueTrack::QueueTrack(const DeviceState& device) : device_(device), number_(++last_track_number) {}

std::shared_ptr<QueueTrack> QueueTrack::create(const DeviceState& device) {
  auto track = std::make_shared<QueueTrack>(device);
  immortal<WeakSet<QueueTrack>>().add(track);
  return track;
}

void QueueTrack::collect_all(bool wait) {
  for (const auto& track : immortal<WeakSet<QueueTrack>>().live()) track->collect(wait);
}

void QueueTrack::run(backend::Queue& queue, const Command& command) {
  collect(false);
  Span span = describe_command(command);
  span.device = &device_;
  span.track = number_;
  span.link = ++last_link;
  span.submitted = trace_clock();
  auto start = queue.record(true);
  queue.run(command.work);
  auto end = queue.record(true);
  add_host_span("submit " + span.name, "call", span.submitted, span.link);
  const std::lock_guard lock(mutex_);
  pending_.push_back({std::move(span), std::move(start), std::move(end)});
}

// A command that failed, or whose queue keeps no times, is left out. Its error is the queue's.
void QueueTrack::collect(bool wait) noexcept {
  if (!drivers_usable()) return;
  std::unique_lock lock(mutex_);
  if (wait && !pending_.empty()) {
    const auto last = pending_.back().end;
    lock.unlock();
    ignoring_errors([&] { last->wait(); });
    lock.lock();
  }
  for (; !pending_.empty(); pending_.pop_front()) {
    Pending& next = pending_.front();
    bool running = false;
    ignoring_errors([&] {
      running = !next.end->done();
      if (running) return;
      next.span.start = next.start->timestamp().count();
      next.span.end = next.end->timestamp().count();
      add_to_traces(std::move(next.span));
    });
    if (running) return;
  }
}

}  // namespace stoker::runtime
