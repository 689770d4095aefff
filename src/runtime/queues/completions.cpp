// A thread polls for every device. Driver callbacks would wake sooner, but they run under the
// driver's locks, where a callback that frees memory or submits work is undefined.

#include "runtime/queues/completions.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <thread>

#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker::runtime {
namespace {

class Completions {
 public:
  void add(Markers markers, std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    arrived_.push_back({std::move(markers), std::move(task)});
    changed_.notify_one();
    if (running_ || stopped_) return;
    std::thread([this] { work(); }).detach();
    running_ = true;
  }

  void flush() {
    if (const std::lock_guard lock(mutex_); !running_) return;
    const auto reached = std::make_shared<Marker>();
    add({}, [reached] { reached->signal(); });
    reached->wait_until(Clock::now() + std::chrono::seconds(5));  // A callback may be blocked.
  }

  void stop() {
    stopped_ = true;
    const std::lock_guard wait_for_the_current_poll(polling_);
  }

 private:
  struct Entry {
    Markers markers;
    std::function<void()> task;
  };

  void work() {
    constexpr std::chrono::seconds linger(1);
    Clock::time_point last_activity = Clock::now();
    std::unique_lock lock(mutex_);
    while (!stopped_) {
      const auto pause = waiting_.empty() ? linger : polling_interval(Clock::now() - last_activity);
      if (changed_.wait_for(lock, pause, [&] { return !arrived_.empty(); })) {
        waiting_.splice(waiting_.end(), arrived_);
        last_activity = Clock::now();
      } else if (waiting_.empty()) {
        break;
      }
      lock.unlock();
      for (std::list<Entry> ready = take_ready(); !ready.empty(); ready.pop_front()) {
        if (!stopped_) ignoring_errors(ready.front().task);
        last_activity = Clock::now();
      }
      lock.lock();
    }
    running_ = false;
  }

  std::list<Entry> take_ready() {
    const std::lock_guard lock(polling_);
    // The lowest number that each queue has yet to reach. Later markers need no asking.
    std::map<const Progress*, std::uint64_t> unreached;
    const auto has_ended = [&](const std::shared_ptr<Marker>& marker) {
      const Marker::Place& place = marker->place();
      const auto known = unreached.find(place.progress.get());
      if (known != unreached.end() && known->second <= place.number) return false;
      if (marker->has_ended()) return true;
      if (place.progress) unreached[place.progress.get()] = place.number;
      return false;
    };
    std::list<Entry> ready;
    for (auto next = waiting_.begin(); next != waiting_.end() && !stopped_;) {
      const auto entry = next++;
      if (std::ranges::all_of(entry->markers, has_ended))
        ready.splice(ready.end(), waiting_, entry);
    }
    return ready;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Entry> arrived_;
  bool running_ = false;
  std::atomic<bool> stopped_{false};
  std::mutex polling_;
  std::list<Entry> waiting_;  // The thread's own.
};

auto& threads() { return immortal<std::array<Completions, 2>>(); }

}  // namespace

void run_after(Markers markers, std::function<void()> task, TaskOwner owner) {
  threads().at(static_cast<std::size_t>(owner)).add(std::move(markers), std::move(task));
}

void flush_completions() {
  for (Completions& thread : threads()) thread.flush();
}

void stop_completions() {
  for (Completions& thread : threads()) thread.stop();
}

}  // namespace stoker::runtime
