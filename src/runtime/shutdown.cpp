#include "runtime/shutdown.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "runtime/device_state.hpp"
#include "runtime/queues/completions.hpp"
#include "runtime/queues/timeline.hpp"
#include "runtime/trace/trace.hpp"
#include "stoker/hosting.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker::runtime {
namespace {

void finish_issued_work() {
  if (!drivers_usable()) return;
  // A kernel that never ends must not keep the process alive.
  static const Clock::time_point deadline = Clock::now() + std::chrono::seconds(30);
  for (DeviceState* device : known_devices()) {
    for (const auto& timeline : device->timelines()) {
      ignoring_errors([&] {
        if (const auto end = timeline->last_issued()) end->wait_until(deadline);
      });
    }
  }
}

// Otherwise what lasts as long as the process is left to the system, which is faster, and safe
// while other threads run. Under a leak checker it would bury the real leaks.
void release_for_leak_checker() {
  std::vector<DeviceState*> devices = known_devices();
  std::erase_if(devices, [](DeviceState* device) { return !device->backend().is_leak_checked(); });
  if (devices.empty()) return;
  for (DeviceState* device : devices) device->release_everything();
  flush_completions();
  for (DeviceState* device : devices) device->backend().close();
}

// A driver's compiler registers more exit handlers as it runs, and those come before any of ours.
// Only the destructors of the exiting thread's own objects come earlier still.
struct MainThreadExit {
  MainThreadExit() = default;
  MainThreadExit(const MainThreadExit&) = delete;
  MainThreadExit& operator=(const MainThreadExit&) = delete;
  ~MainThreadExit() {
    if (gettid() == getpid()) ignoring_errors(finish_issued_work);
  }
};

bool watch_this_thread() {
  static thread_local const MainThreadExit watcher;
  return true;
}

// The main thread runs static initialisers, even if it never calls Stoker.
[[maybe_unused]] const bool watching_main_thread = watch_this_thread();

// The library may be part of a plug-in. Its threads, exit handler and the drivers' callbacks would
// outlive a dlclose of that.
void stay_loaded() {
  Dl_info self{};
  if (dladdr(&watching_main_thread, &self) == 0) return;
  // It fails, harmlessly, for the program itself.
  if (dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();
}

}  // namespace

void shut_down_before_drivers_at_exit() {
  stay_loaded();
  const auto shut_down = [] {
    if (!drivers_usable()) return;
    ignoring_errors(finish_issued_work);
    ignoring_errors(flush_completions);
    finish_tracing_at_exit();
    ignoring_errors(release_for_leak_checker);
    stop_completions();
    begin_exit();
  };
  if (std::atexit(shut_down) != 0) fail(ErrorCode::system, "cannot register an exit handler");
}

}  // namespace stoker::runtime

void stoker::prepare_for_exit() {
  if (!drivers_usable()) return;
  runtime::finish_issued_work();
  runtime::flush_completions();
  for (runtime::DeviceState* device : runtime::known_devices()) device->faults().report_all();
}
