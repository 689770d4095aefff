#include "runtime/lists/capture.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/access.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"

namespace stoker::runtime {
namespace {

thread_local Capture* this_threads_capture = nullptr;
std::atomic<std::uint64_t> captures_started{0};

}  // namespace

Capture::Capture(Queue queue, const CaptureOptions& options)
    : queue_(std::move(queue)), id_(++captures_started) {
  if (this_threads_capture != nullptr) {
    bad_input(
        "capture: this thread is already capturing; capture the inner list first, and "
        "submit it inside the outer one");
  }
  recording_.unordered = options.unordered;
  this_threads_capture = this;
}

Capture::~Capture() { this_threads_capture = nullptr; }

Capture* Capture::current() { return this_threads_capture; }

Capture* Capture::on(const Timeline& timeline) {
  Capture* capture = this_threads_capture;
  if (capture != nullptr && &Access::state(capture->queue_) != &timeline) {
    bad_input("capture: work went to another queue than the one that is capturing");
  }
  return capture;
}

Capture::Temporary* Capture::temporary_of(const Use& use) {
  const auto found = temporaries_.find(use.history);
  return found == temporaries_.end() ? nullptr : &found->second;
}

void Capture::record(Command command) {
  // The caller cannot put barriers between the kernels inside one Array operation, so even an
  // unordered list orders the commands that share a temporary.
  const auto conflicts = [&](const Use& use) {
    const Temporary* temporary = temporary_of(use);
    return temporary != nullptr &&
           (temporary->written_since_barrier || (use.writes && temporary->read_since_barrier));
  };
  if (std::ranges::any_of(command.uses, conflicts)) barrier();
  for (const Use& use : command.uses) {
    if (Temporary* temporary = temporary_of(use)) {
      (use.writes ? temporary->written_since_barrier : temporary->read_since_barrier) = true;
      temporary->written |= use.writes;
    }
  }
  // move_earlier_owners could not change a pointer that is stored.
  if (const auto* launch = std::get_if<backend::LaunchKernel>(&command.work.action)) {
    const std::size_t count = launch->indirect(command.work.operands).size();
    for (const Use& use : std::span{command.uses}.subspan(launch->argument_count, count)) {
      if (Temporary* temporary = temporary_of(use)) temporary->reusable = false;
    }
  }
  command.retain();
  recording_.commands.push_back(std::move(command));
}

void Capture::barrier() {
  if (!recording_.unordered) return;
  recording_.commands.push_back({.work = {backend::Barrier{}}});
  for (auto& [history, temporary] : temporaries_) {
    temporary.read_since_barrier = temporary.written_since_barrier = false;
  }
}

void Capture::barrier(const std::vector<Buffer>& ranges) {
  if (!recording_.unordered) return;
  Command command{.work = {backend::Barrier{}}};
  for (const Buffer& range : ranges) {
    if (range.size() != 0) command.add(range, false);
  }
  command.retain();
  recording_.commands.push_back(std::move(command));
}

std::shared_ptr<Marker> Capture::event() const {
  return std::make_shared<Marker>(Marker::Place{.capture = id_});
}

void Capture::wait_for(const std::shared_ptr<Marker>& marker) {
  if (marker->place().capture == id_) {
    barrier();
  } else {
    check_not_captured(*marker);
    recording_.waits.push_back(marker);
  }
}

Buffer Capture::allocate(std::size_t size, const AllocationOptions& options) {
  for (auto& [history, temporary] : temporaries_) {
    if (temporary.reusable && temporary.handles.expired() && temporary.storage.size() == size &&
        temporary.options == options) {
      return lend(temporary);
    }
  }
  const Buffer storage = queue_.device().allocate(size, options);
  Temporary& temporary = temporaries_[&Access::shared(storage)->history];
  temporary.storage = storage;
  temporary.options = options;
  // Memory that is aligned beyond the usual starts at another offset in each block.
  temporary.reusable =
      !recording_.unordered && options.alignment <= queue_.device().properties().alignment;
  return lend(temporary);
}

Buffer Capture::lend(Temporary& temporary) const {
  const Buffer& storage = temporary.storage;
  std::shared_ptr<Allocation> handle(Access::shared(storage).get(),
                                     [owner = storage](Allocation*) mutable { owner = {}; });
  temporary.handles = handle;
  temporary.lent_at = recording_.commands.size();
  temporary.written = false;
  return Access::buffer(std::move(handle), storage.offset(), storage.size());
}

Recording Capture::finish() {
  for (const auto& [history, temporary] : temporaries_) {
    if (temporary.handles.expired()) continue;
    move_earlier_owners(temporary);
    Access::shared(temporary.storage)->history.awaits_list = temporary.written;
  }
  return std::move(recording_);
}

// Their commands would overwrite what the caller puts in the memory between runs.
void Capture::move_earlier_owners(const Temporary& temporary) {
  const Allocation& block = *Access::shared(temporary.storage);
  Buffer other;
  for (Command& command : std::span{recording_.commands}.first(temporary.lent_at)) {
    for (std::size_t index = 0; index < command.work.operands.size(); ++index) {
      backend::Operand& operand = command.work.operands[index];
      if (operand.memory != block.memory.get()) continue;
      if (!other) other = queue_.device().allocate(block.size, temporary.options);
      operand = operand_for(other.sub(operand.offset, operand.size));
      command.uses[index] = use_of(other, command.uses[index].writes);
    }
    command.retain();
  }
}

void check_list_has_run(const History& history) {
  if (!history.awaits_list.load(std::memory_order_relaxed)) return;
  bad_input(
      "read: this memory is a result of a captured list that has not run; submit the list first, "
      "or if it is an input, allocate it before the capture");
}

void check_not_capturing(std::string_view operation) {
  if (this_threads_capture == nullptr) return;
  bad_input("{}: not allowed inside a capture, whose work has not run; do it after submitting",
            operation);
}

void check_not_captured(const Marker& marker) {
  if (marker.place().capture == 0) return;
  bad_input("this event was made in a capture and only orders that list; make one after submit");
}

}  // namespace stoker::runtime
