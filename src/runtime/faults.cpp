#include "runtime/faults.hpp"

#include <algorithm>
#include <unordered_set>

#include "runtime/access.hpp"
#include "runtime/capture.hpp"
#include "runtime/device_state.hpp"
#include "runtime/timeline.hpp"
#include "support/error.hpp"

namespace stoker::runtime {

class FaultRecord {
 public:
  FaultRecord(Timeline& timeline, DescribeFault describer, bool in_list)
      : owner(in_list ? nullptr : &timeline),
        describe(describer),
        on_device_(Access::device(timeline.device()).allocate(sizeof(Contents))),
        on_host_(on_device_.device().allocate(sizeof(Contents), {.kind = MemoryKind::host})),
        contents_(static_cast<Contents*>(Access::shared(on_host_)->memory->map())) {
    *contents_ = {};
    // Never captured, since a replay must not reset the count.
    timeline.submit(copy(Location::device));
  }

  const Buffer& buffer() const { return on_device_; }

  /// The host's side is given as a pointer, so that OpenCL can leave it mapped.
  Command copy(Location to) const {
    Command command{.work = {backend::Copy{}}};
    if (to == Location::device) command.add(on_device_, true);
    command.add(
        {.kind = backend::Operand::Kind::pointer, .size = sizeof(Contents), .pointer = contents_},
        use_of(on_host_, to == Location::host));
    if (to == Location::host) command.add(on_device_, false);
    return command;
  }

  bool is_known_idle() const { return Access::shared(on_host_)->history.is_known_idle(); }
  bool has_fault() const { return count() != reported_; }

  std::string take_fault() {
    reported_ = count();
    return describe(contents_->values);
  }

  /// The queue whose operations share it. Each operation in a list has its own.
  const Timeline* const owner;
  const DescribeFault describe;
  /// The queues, threads and allocations that its faults concern.
  std::unordered_set<const void*> audience;

 private:
  /// The count only grows, so the host never has to clear a record that kernels may be using.
  struct Contents {
    std::int64_t count;
    FaultValues values;
  };

  std::int64_t count() const { return std::atomic_ref(contents_->count).load(); }

  Buffer on_device_;
  Buffer on_host_;
  Contents* contents_;
  std::int64_t reported_ = 0;
};

namespace {

const void* thread_token() {
  static thread_local const char token = 0;
  return &token;
}

}  // namespace

void launch_with_fault_record(const Queue& queue, const Buffer& result, DescribeFault describe,
                              const std::function<void(const Buffer& record)>& launch) {
  Timeline& timeline = Access::state(queue);
  FaultWatch& faults = timeline.device().faults();
  Capture* const capture = Capture::on(timeline);
  std::shared_ptr<FaultRecord> record = capture ? nullptr : faults.find(timeline, describe);
  if (!record) record = std::make_shared<FaultRecord>(timeline, describe, capture != nullptr);

  launch(record->buffer());
  queue.barrier();
  Command copy = record->copy(Location::host);
  // It counts as a write, so that whoever waits for the result has also waited for the record.
  copy.uses.push_back(use_of(result, true));
  submit(timeline, std::move(copy));
  if (capture != nullptr) {
    record->audience.insert(Access::shared(result).get());
    capture->keep(record);
  } else {
    faults.watch(record, timeline, Access::shared(result).get());
  }
}

std::shared_ptr<FaultRecord> FaultWatch::find(const Timeline& queue, DescribeFault describe) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(records_, [&](const auto& record) {
    return record->owner == &queue && record->describe == describe;
  });
  return found == records_.end() ? nullptr : *found;
}

void FaultWatch::watch(const std::shared_ptr<FaultRecord>& record, const Timeline& queue,
                       const Allocation* result) {
  const std::lock_guard lock(mutex_);
  record->audience.insert({queue.progress(), thread_token()});
  if (result != nullptr) record->audience.insert(result);
  if (std::ranges::find(records_, record) == records_.end()) records_.push_back(record);
  watching_.store(true, std::memory_order_release);
}

void FaultWatch::report_watched(const void* queue, const Allocation* read) {
  std::vector<std::shared_ptr<FaultRecord>> watched;  // Released after the lock.
  std::string message;
  {
    const std::lock_guard lock(mutex_);
    watched.swap(records_);
    for (const std::shared_ptr<FaultRecord>& record : watched) {
      const bool idle = record->is_known_idle();
      const auto& audience = record->audience;
      if (record->has_fault() && (audience.contains(queue) || audience.contains(thread_token()) ||
                                  audience.contains(read))) {
        message += (message.empty() ? "" : "\n") + record->take_fault();
      }
      if (!idle || record->has_fault()) records_.push_back(record);
    }
    watching_.store(!records_.empty(), std::memory_order_release);
  }
  if (!message.empty()) throw IndexError(message);
}

void FaultWatch::clear() {
  std::vector<std::shared_ptr<FaultRecord>> watched;
  const std::lock_guard lock(mutex_);
  watched.swap(records_);
}

}  // namespace stoker::runtime
