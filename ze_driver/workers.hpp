#pragma once

#include <functional>

namespace stoker::ze {

/// Starts `job` at once on another thread. Threads are kept for later jobs, because Intel's OpenCL
/// runtime never frees what it allocates for each thread that calls it.
void run_on_a_worker(std::function<void()> job);

}  // namespace stoker::ze
