#pragma once

#include <functional>

#include "runtime/queues/marker.hpp"

namespace stoker::runtime {

/// Each has a thread, so that a user's callback cannot hold up the runtime, which it may wait for.
enum class TaskOwner : std::uint8_t { runtime, user };

/// Runs `task` on another thread once every marker has ended. Tasks that wait for one queue run in
/// the order of their markers. The thread exists only while it has tasks.
void run_after(Markers markers, std::function<void()> task, TaskOwner owner = TaskOwner::runtime);

/// Waits for the tasks so far whose markers have ended.
void flush_completions();

/// Stops the thread from touching drivers, for good. Tasks that have not run never will.
void stop_completions();

}  // namespace stoker::runtime
