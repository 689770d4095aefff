#include "runtime/faults/faults.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"

namespace stoker::runtime {
namespace {

/// Unlike a thread's id or address, it is never given to a later thread.
std::uint64_t this_threads_number() {
  static std::atomic<std::uint64_t> threads{0};
  static thread_local const std::uint64_t number = ++threads;
  return number;
}

}  // namespace

void launch_with_fault_record(const Queue& queue, const Buffer& result, DescribeFault describe,
                              const std::function<void(const Buffer& record)>& launch) {
  Timeline& timeline = Access::state(queue);
  FaultWatch& faults = timeline.device().faults();
  Capture* const capture = Capture::on(timeline);
  if (capture == nullptr) {
    if (const FaultSnapshot direct(timeline.device()); direct.memory().address() != nullptr) {
      launch(direct.memory());
      return faults.watch(timeline, result, describe, direct);
    }
  }
  std::shared_ptr<FaultRecord> record = capture ? nullptr : faults.find(timeline, describe);
  if (!record) record = std::make_shared<FaultRecord>(timeline, describe, capture != nullptr);

  launch(record->buffer());
  if (capture == nullptr) return timeline.keep_pace(faults.watch(timeline, {record, result}));
  capture->barrier();
  // Not the caller's handle, which would keep the capture from using a dropped temporary again.
  const Allocation& block = *Access::shared(result);
  capture->keep({record, buffer_from(block, block.key()).sub(result.offset(), result.size())});
}

void report_faults_in(const Buffer& result) {
  const Allocation* const block = Access::shared(result).get();
  block->device->faults().wait_for(block);
  block->device->faults().report(nullptr, block);
}

bool FaultWatch::Audience::includes(const Listener& listener) const {
  return listener.everything || thread == this_threads_number() || queue.is(listener.queue) ||
         result.is(listener.read);
}

bool FaultWatch::Run::shows_fault() const {
  const std::int64_t count = after.count();  // First, as `before` is whole once this has come.
  return count > (before ? before->count() : 0);
}

// Whoever reads the result on another queue has waited for it without this one's knowing.
bool FaultWatch::Run::has_ended() const {
  return after.history().is_known_idle() ||
         (shows_fault() && std::ranges::all_of(after.history().pending(), &Marker::has_ended));
}

std::shared_ptr<FaultRecord> FaultWatch::find(const Timeline& queue, DescribeFault describe) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(runs_.rbegin(), runs_.rend(), [&](const Run& run) {
    return run.record && !run.record->in_list && run.describe == describe &&
           run.audience.thread == this_threads_number() && run.audience.queue.is(queue.progress());
  });
  return found == runs_.rend() ? nullptr : found->record;
}

std::shared_ptr<Marker> FaultWatch::watch(Timeline& queue, const FaultCheck& check) {
  const FaultSnapshot after(queue.device());
  Command copy = after.copy(check.record->buffer(), Location::host);
  // It counts as a write, so that whoever waits for the result has also waited for the snapshot.
  copy.uses.push_back(use_of(check.result, true));
  std::shared_ptr<Marker> throttle = queue.enqueue(copy);

  add(queue, {check.record->describe, check.record, std::exchange(check.record->latest, after),
              after, audience_of(queue, check.result)});
  return throttle;
}

void FaultWatch::watch(const Timeline& queue, const Buffer& result, DescribeFault describe,
                       const FaultSnapshot& direct) {
  add(queue, {describe, nullptr, std::nullopt, direct, audience_of(queue, result)});
}

FaultWatch::Audience FaultWatch::audience_of(const Timeline& queue, const Buffer& result) {
  const Allocation* const block = Access::shared(result).get();
  return {{queue.progress(), queue.weak_progress()},
          this_threads_number(),
          {block, block->history.subject}};
}

void FaultWatch::add(const Timeline& queue, Run run) {
  std::vector<Run> ended;
  const std::lock_guard lock(mutex_);
  ended = sweep(queue);
  runs_.push_back(std::move(run));
  watching_.store(true, std::memory_order_release);
}

std::shared_ptr<Marker> FaultWatch::enqueue(Timeline& queue, const Command& run,
                                            std::span<const FaultCheck> checks) {
  std::set<FaultRecord*> records;  // All threads lock them in this order.
  for (const FaultCheck& check : checks) records.insert(check.record.get());
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(records.size());
  for (FaultRecord* record : records) locks.emplace_back(record->mutex);

  std::shared_ptr<Marker> throttle = queue.enqueue(run);
  for (const FaultCheck& check : checks) {
    const std::shared_ptr<Marker> other = watch(queue, check);
    if (other && (!throttle || other->place().number > throttle->place().number)) throttle = other;
  }
  return throttle;
}

// Frees the snapshots of a program that seldom waits.
std::vector<FaultWatch::Run> FaultWatch::sweep(const Timeline& queue) {
  constexpr std::size_t least_interval = 64;
  if (++runs_since_sweep_ < std::max(least_interval, runs_.size() / 4)) return {};
  runs_since_sweep_ = 0;
  for (const Run& run : runs_) {
    if (run.audience.queue.is(queue.progress()) && !run.after.history().poll_idle()) break;
  }
  return take_ended_runs();
}

std::vector<FaultWatch::Run> FaultWatch::take_ended_runs() {
  const auto rest = std::stable_partition(runs_.begin(), runs_.end(), std::not_fn(&Run::has_ended));
  std::vector<Run> ended(std::make_move_iterator(rest), std::make_move_iterator(runs_.end()));
  runs_.erase(rest, runs_.end());
  for (const Run& run : ended) {
    if (run.shows_fault()) keep({run.describe, run.after.values(), run.audience});
  }
  return ended;
}

// What stays is bounded by the queues and results that are alive, beyond a fixed number.
void FaultWatch::keep(Fault fault) {
  const Audience& audience = fault.audience;
  std::erase_if(faults_, [&](const Fault& older) {
    const Audience& theirs = older.audience;
    return older.describe == fault.describe && theirs.thread == audience.thread &&
           theirs.queue.is(audience.queue.address) &&
           (theirs.result.is_gone() || theirs.result.is(audience.result.address));
  });
  faults_.push_back(std::move(fault));

  constexpr std::size_t few = 256;
  for (auto oldest = faults_.begin(); faults_.size() > few && oldest != faults_.end() - 1;) {
    const Audience& theirs = oldest->audience;
    const auto same_queue = [&](const Fault& later) {
      return later.audience.queue.is(theirs.queue.address);
    };
    const bool spare =
        theirs.result.is_gone() &&
        (theirs.queue.is_gone() || std::any_of(oldest + 1, faults_.end(), same_queue));
    oldest = spare ? faults_.erase(oldest) : oldest + 1;
  }
}

void FaultWatch::wait_for(const Allocation* result) {
  if (!watching_.load(std::memory_order_acquire)) return;
  std::vector<FaultSnapshot> awaited;
  {
    const std::lock_guard lock(mutex_);
    for (const Run& run : runs_) {
      if (run.audience.result.is(result)) awaited.push_back(run.after);
    }
  }
  for (const FaultSnapshot& snapshot : awaited) {
    for (const auto& marker : snapshot.history().pending()) marker->wait_interruptibly();
  }
}

void FaultWatch::report_to(const Listener& listener) {
  std::vector<Run> ended;
  std::vector<DescribeFault> kinds;
  std::string message;
  {
    const std::lock_guard lock(mutex_);
    ended = take_ended_runs();
    const auto is_heard = [&](const Fault& fault) { return fault.audience.includes(listener); };
    const auto heard = std::stable_partition(faults_.begin(), faults_.end(), std::not_fn(is_heard));
    for (const Fault& fault : std::span(heard, faults_.end())) {
      if (std::ranges::find(kinds, fault.describe) != kinds.end()) continue;
      kinds.push_back(fault.describe);
      message += (message.empty() ? "" : "\n") + fault.describe(fault.values);
    }
    faults_.erase(heard, faults_.end());
    watching_.store(!runs_.empty() || !faults_.empty(), std::memory_order_release);
  }
  if (!message.empty()) throw IndexError(message);
}

void FaultWatch::clear() {
  std::vector<Run> runs;
  const std::lock_guard lock(mutex_);
  runs.swap(runs_);
  faults_.clear();
}

}  // namespace stoker::runtime
