#include "backends/opencl/event.hpp"

#include <functional>
#include <tuple>

namespace stoker::opencl {
namespace {

// Runs `task` on a thread of the driver's, where it must not block.
void on_completion(cl_event event, std::function<void()> task) {
  using Task = std::function<void()>;
  auto owned = std::make_unique<Task>(std::move(task));
  const auto run = [](cl_event, cl_int, void* data) {
    (*std::unique_ptr<Task>(static_cast<Task*>(data)))();
  };
  check(api().clSetEventCallback(event, CL_COMPLETE, run, owned.get()), "watching an event");
  std::ignore = owned.release();
}

}  // namespace

bool Event::done() {
  cl_int state = CL_QUEUED;
  context_.check_work(api().clGetEventInfo(handle(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                           sizeof state, &state, nullptr));
  // The work has ended, so this is not the passing lack of memory that a query may meet.
  if (state == CL_OUT_OF_HOST_MEMORY) state = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (state < 0) context_.check_work(state);
  // Only a wait is a synchronisation point, after which the host sees what the work wrote.
  if (state == CL_COMPLETE) wait();
  return state == CL_COMPLETE;
}

void Event::wait() {
  cl_event event = handle();
  context_.check_work(api().clWaitForEvents(1, &event));
}

// Spinning would take a core from a CPU's kernels.
bool Event::wait_at_most(std::chrono::nanoseconds timeout) {
  if (context_.properties.type != DeviceType::cpu) return backend::Event::wait_at_most(timeout);
  if (done()) return true;
  if (ending().wait_for(timeout) != std::future_status::ready) return done();
  wait();
  return true;
}

std::chrono::nanoseconds Event::timestamp() {
  cl_ulong end = 0;
  check(
      api().clGetEventProfilingInfo(handle(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr),
      "timestamp (an adopted queue needs CL_QUEUE_PROFILING_ENABLE)");
  return std::chrono::nanoseconds(end);
}

std::shared_future<void> Event::ending() {
  const std::lock_guard lock(mutex_);
  if (!ending_.valid()) {
    const auto ended = std::make_shared<std::promise<void>>();
    std::shared_future<void> future = ended->get_future();
    on_completion(handle(), [ended] { ended->set_value(); });
    ending_ = std::move(future);
  }
  return ending_;
}

}  // namespace stoker::opencl
