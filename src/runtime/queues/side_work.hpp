#pragma once

#include <functional>
#include <optional>

#include "stoker/queue.hpp"

namespace stoker::runtime {

/// Calls `run`, and has `queue` wait for what this thread submitted to other queues meanwhile, on
/// any device. That work starts after `start`, if there is one.
void join_side_work(const Queue& queue, const std::function<void()>& run,
                    const std::optional<Event>& start = {});

/// Call it before this thread submits to `timeline`.
void note_submission(Timeline& timeline);

}  // namespace stoker::runtime
