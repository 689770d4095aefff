#include "runtime/queues/history.hpp"

#include <algorithm>
#include <utility>

#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker::runtime {

void History::record_among_others(Timeline& timeline, std::uint64_t number, bool writes) {
  if (joined_) return joined_->record(timeline, number, writes);
  auto entry =
      std::ranges::find(entries_, &timeline, [](const Entry& e) { return e.timeline.get(); });
  if (entry == entries_.end()) entry = entries_.insert(entry, {timeline.shared_from_this()});
  entry->advance(number, writes);
  if (entries_.size() > 1) {
    std::erase_if(entries_, [&](const Entry& other) {
      return other.timeline.get() != &timeline && other.timeline->has_reached(other.last_use);
    });
  }
  sole_timeline_.store(entries_.size() == 1 ? &timeline : nullptr, std::memory_order_release);
}

std::vector<History::Entry> History::unfinished(const Timeline* ignored) {
  if (ignored != nullptr && is_only_on(ignored)) return {};
  const std::lock_guard lock(mutex_);
  if (joined_) return joined_->unfinished(ignored);
  std::vector<Entry> found;
  for (const Entry& entry : entries_) {
    if (entry.timeline.get() != ignored && !entry.timeline->has_reached(entry.last_use)) {
      found.push_back(entry);
    }
  }
  return found;
}

void History::order_after_others(Timeline& timeline, bool writes) {
  for (const Entry& entry : unfinished(&timeline)) {
    const std::uint64_t number = writes ? entry.last_use : entry.last_write;
    if (auto marker = entry.timeline->marker_covering(number)) timeline.wait_for(marker);
  }
}

bool History::is_known_idle(const Timeline* ignored) { return unfinished(ignored).empty(); }

bool History::poll_idle(const Timeline* ignored) {
  return std::ranges::all_of(
      unfinished(ignored), [](const Entry& entry) { return entry.timeline->poll(entry.last_use); });
}

Markers History::pending(const Timeline* ignored) {
  Markers markers;
  for (const Entry& entry : unfinished(ignored)) {
    if (auto marker = entry.timeline->marker_covering(entry.last_use)) markers.push_back(marker);
  }
  return markers;
}

// The end of the chain of joins, or null if there are none.
std::shared_ptr<History> History::common_history() {
  const std::lock_guard lock(mutex_);
  if (!joined_) return nullptr;
  if (auto further = joined_->common_history()) joined_ = std::move(further);
  return joined_;
}

void History::hand_over_to(const std::shared_ptr<History>& common) {
  const std::lock_guard lock(mutex_);
  sole_timeline_ = nullptr;
  for (const Entry& entry : std::exchange(entries_, {})) {
    common->record(*entry.timeline, entry.last_use, false);
    common->record(*entry.timeline, entry.last_write, true);
  }
  joined_ = common;
}

void History::join(History& other) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  std::shared_ptr<History> common = other.common_history();
  if (!common) other.hand_over_to(common = std::make_shared<History>());
  const std::shared_ptr<History> own = common_history();
  if (own != common) (own ? *own : *this).hand_over_to(common);
}

void release_when_idle(History& history, std::function<void()> release, TaskOwner owner) noexcept {
  if (is_forked_child()) return;
  ignoring_errors([&] {
    if (history.is_known_idle()) {
      release();
    } else if (drivers_usable()) {
      run_after(history.pending(), std::move(release), owner);
    }
  });
}

}  // namespace stoker::runtime
