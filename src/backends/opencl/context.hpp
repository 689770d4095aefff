#pragma once

#include <atomic>

#include "backends/insist.hpp"
#include "backends/opencl/api.hpp"
#include "stoker/properties.hpp"

namespace stoker::opencl {

/// What shared virtual memory a device has.
enum class Svm { none, coarse, fine };

Svm svm_support(cl_device_id device);

bool is_pocl(cl_device_id device);

DeviceProperties read_properties(cl_device_id device);

/// Throws the command's own error if it failed.
void wait_for_command(cl_event event, std::string_view operation);

/// An open device, which lasts as long as the process.
struct Context {
  /// With a null `adopted`, makes a context of its own.
  Context(cl_device_id device_id, cl_context adopted, const DeviceProperties& device_properties);

  QueueHandle create_queue() const;

  /// Runs one command on a queue that holds no user's work, and waits for it. `enqueue` takes the
  /// queue and where to put the event, and returns the status.
  template <class Enqueue>
  void run_now(std::string_view operation, Enqueue enqueue) const {
    cl_event event = nullptr;
    check(enqueue(service_queue.get(), &event), operation);
    const EventHandle handle(event);
    wait_for_command(event, operation);
  }

  /// Checks the status of a wait.
  void check_work(cl_int status) const;

  /// After work has failed, drivers refuse further calls with any code at all.
  template <class Call>
  auto blaming_loss(Call call) const {
    try {
      return call();
    } catch (const Error& error) {
      if (!work_failed || error.code() == ErrorCode::device_lost) throw;
      fail(ErrorCode::device_lost, "earlier work on the device failed; {}", error.what());
    }
  }

  cl_device_id device;
  ContextHandle owner;
  cl_context context;
  const DeviceProperties& properties;
  Svm svm;
  QueueHandle service_queue;
  mutable std::atomic<bool> work_failed{false};
};

}  // namespace stoker::opencl
