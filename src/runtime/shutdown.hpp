#pragma once

namespace stoker::runtime {

/// Arranges for queued work to end, and for Stoker to stop calling drivers, before the exit
/// handlers of the drivers loaded so far. A CPU driver crashes if its code is torn down mid-kernel.
void shut_down_before_drivers_at_exit();

}  // namespace stoker::runtime
