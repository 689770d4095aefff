#include "backends/opencl/context.hpp"

#include <array>

#include "backends/opencl/pinning.hpp"

namespace stoker::opencl {
namespace {

cl_context open_context(cl_device_id device, cl_context adopted) {
  if (adopted != nullptr) {
    check(api().clRetainContext(adopted), "adopting a context");
    return adopted;
  }
  auto* const platform = query<cl_platform_id>(api().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
  return create("opening the device", api().clCreateContext, properties.data(), 1, &device, nullptr,
                nullptr);
}

}  // namespace

void wait_for_command(cl_event event, std::string_view operation) {
  const cl_int outcome = backend::insist([&] {
    const cl_int status = api().clWaitForEvents(1, &event);
    if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
      // A driver may find only now that it has no room for a buffer, which is no loss of the
      // device.
      const auto cause =
          query<cl_int>(api().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (cause == CL_MEM_OBJECT_ALLOCATION_FAILURE) return cause;
    }
    check(status, operation);
    return status;
  });
  check(outcome, operation);
}

Context::Context(cl_device_id device_id, cl_context adopted,
                 const DeviceProperties& device_properties)
    : device(device_id),
      owner(open_context(device_id, adopted)),
      context(owner.get()),
      properties(device_properties),
      svm(svm_support(device_id)),
      service_queue(create_queue()) {
  // An adopted context's threads are its owner's to place.
  if (adopted == nullptr) pin_pocl_threads(*this);
}

// Drivers report a kernel's fault with many codes, and the context is undefined after it.
void Context::check_work(cl_int status) const {
  if (status == CL_SUCCESS) return;
  if (status == CL_OUT_OF_HOST_MEMORY) fail_call(status, "wait");
  work_failed = true;
  fail(ErrorCode::device_lost, "wait: work on the device failed with {}", status_name(status));
}

QueueHandle Context::create_queue() const {
  return QueueHandle(create("creating a queue", api().clCreateCommandQueue, context, device,
                            CL_QUEUE_PROFILING_ENABLE));
}

}  // namespace stoker::opencl
