#pragma once

#include <cstddef>
#include <functional>

namespace stoker {

/// Starts `job` at once on another thread. Threads are kept for later jobs: a driver takes long to
/// meet a new one, and Intel's OpenCL runtime never frees what it allocates for each.
void run_on_a_worker(std::function<void()> job);

/// Calls `work` on this thread and on up to `count - 1` others. When all have ended, it throws one
/// of their exceptions, if there are any.
void run_together(std::size_t count, const std::function<void()>& work);

}  // namespace stoker
