#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/queues/completions.hpp"
#include "support/spin_lock.hpp"

namespace stoker::runtime {

class Timeline;

/// Which submissions last used an allocation, a module or a list, on each queue. Keeping numbers
/// instead of events is what makes a launch cheap.
class History {
 public:
  void record(Timeline& timeline, std::uint64_t number, bool writes) {
    if (writes) awaits_list.store(false, std::memory_order_relaxed);
    const std::lock_guard lock(mutex_);
    if (is_only_on(&timeline)) return entries_.front().advance(number, writes);
    record_among_others(timeline, number, writes);
  }

  /// Makes `timeline` wait for the other queues' work that conflicts with a read or a write.
  void order_before(Timeline& timeline, bool writes) {
    if (!is_only_on(&timeline)) order_after_others(timeline, writes);
  }

  /// Whether all work is known to be done, except on `ignored`. It does not ask a driver.
  bool is_known_idle(const Timeline* ignored = nullptr);
  /// The same, asking the drivers but never waiting.
  bool poll_idle(const Timeline* ignored = nullptr);
  /// Markers for all work that may still be running, except on `ignored`.
  Markers pending(const Timeline* ignored = nullptr);

  /// From now on the two are one history, as two names for the same memory need.
  void join(History& other);

  /// The object that this is the history of. A command takes a share of it only if it must outlast
  /// the call that made it, which spares most launches the counting.
  std::weak_ptr<void> subject;
  /// How many other libraries use the memory on the host. They know nothing of queues, so while
  /// there are any, a submission that uses it waits for its work.
  std::atomic<int> host_users{0};
  /// The memory was allocated in a capture for its list to write, and nothing has written it yet.
  std::atomic<bool> awaits_list{false};

 private:
  struct Entry {
    void advance(std::uint64_t number, bool writes) {
      last_use = std::max(last_use, number);
      if (writes) last_write = std::max(last_write, number);
    }

    std::shared_ptr<Timeline> timeline;
    std::uint64_t last_use = 0;
    std::uint64_t last_write = 0;
  };

  bool is_only_on(const Timeline* timeline) const {
    return sole_timeline_.load(std::memory_order_acquire) == timeline;
  }
  void record_among_others(Timeline& timeline, std::uint64_t number, bool writes);
  void order_after_others(Timeline& timeline, bool writes);
  std::vector<Entry> unfinished(const Timeline* ignored);
  std::shared_ptr<History> common_history();
  void hand_over_to(const std::shared_ptr<History>& common);

  SpinLock mutex_;
  std::vector<Entry> entries_;
  std::shared_ptr<History> joined_;  // If set, it has the entries.
  // The timeline of the only entry, if there is just one: the usual case, which takes no lock.
  std::atomic<const Timeline*> sole_timeline_{nullptr};
};

/// Runs `release` once the work in `history` is done: at once if it is, and otherwise by
/// run_after. In a forked child, or with work pending at exit, it never runs.
void release_when_idle(History& history, std::function<void()> release,
                       TaskOwner owner = TaskOwner::runtime) noexcept;

/// Shares an object that has a `history`, and deletes it when its owners and its work are gone.
template <class T>
std::shared_ptr<T> share_until_idle(std::unique_ptr<T> object) {
  std::shared_ptr<T> shared(object.release(), [](T* orphan) {
    release_when_idle(orphan->history, [orphan] { delete orphan; });
  });
  shared->history.subject = shared;
  return shared;
}

}  // namespace stoker::runtime
