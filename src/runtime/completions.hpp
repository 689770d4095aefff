#pragma once

#include <functional>

#include "runtime/marker.hpp"

namespace stoker::runtime {

/// Runs `task` on the callback thread once every marker has ended. Tasks that wait for one queue
/// run in the order of their markers. The thread exists only while it has tasks.
void run_after(Markers markers, std::function<void()> task);

/// Waits for the tasks so far whose markers have ended.
void flush_completions();

/// Stops the thread from touching drivers, for good. Tasks that have not run never will.
void stop_completions();

}  // namespace stoker::runtime
