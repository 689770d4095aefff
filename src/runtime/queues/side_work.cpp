#include "runtime/queues/side_work.hpp"

#include <algorithm>
#include <utility>

#include "runtime/access.hpp"
#include "runtime/queues/timeline.hpp"

namespace stoker::runtime {
namespace {

/// The queues, other than `main`, that this thread submits to while it lives.
struct SideQueues {
  SideQueues(Timeline& queue, std::optional<Event> event) : main(queue), start(std::move(event)) {}
  SideQueues(const SideQueues&) = delete;
  SideQueues& operator=(const SideQueues&) = delete;
  ~SideQueues() { current = outer; }

  static inline thread_local SideQueues* current = nullptr;

  Timeline& main;
  const std::optional<Event> start;
  std::vector<std::shared_ptr<Timeline>> used;
  SideQueues* const outer = std::exchange(current, this);
};

}  // namespace

void join_side_work(const Queue& queue, const std::function<void()>& run,
                    const std::optional<Event>& start) {
  SideQueues side(Access::state(queue), start);
  run();
  for (const auto& timeline : side.used) {
    if (const auto end = timeline->marker_covering_all()) side.main.wait_for(end);
  }
}

void note_submission(Timeline& timeline) {
  for (SideQueues* side = SideQueues::current; side != nullptr; side = side->outer) {
    if (&timeline == &side->main) continue;
    std::shared_ptr<Timeline> shared = timeline.shared_from_this();
    if (std::ranges::count(side->used, shared) != 0) continue;
    if (side->start) timeline.wait_for(Access::shared(*side->start));
    side->used.push_back(std::move(shared));
  }
}

}  // namespace stoker::runtime
