#pragma once

#include "backends/opencl/api.hpp"
#include "stoker/properties.hpp"

namespace stoker::opencl {

/// What shared virtual memory a device has.
enum class Svm { none, coarse, fine };

Svm svm_support(cl_device_id device);

DeviceProperties read_properties(cl_device_id device);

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
    const EventHandle owner(event);
    check(api().clWaitForEvents(1, &event), operation);
  }

  cl_device_id device;
  cl_context context;
  const DeviceProperties& properties;
  Svm svm;
  QueueHandle service_queue;
};

}  // namespace stoker::opencl
