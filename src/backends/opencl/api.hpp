#pragma once

// OpenCL's entry points, loaded at run time, and the idioms for calling them.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <string>
#include <string_view>
#include <vector>

#include "backends/handle.hpp"
#include "support/text.hpp"

namespace stoker::opencl {

#define STOKER_OPENCL_1_2_FUNCTIONS(X)        \
  X(clBuildProgram)                           \
  X(clCreateBuffer)                           \
  X(clCreateCommandQueue)                     \
  X(clCreateContext)                          \
  X(clCreateKernel)                           \
  X(clCreateKernelsInProgram)                 \
  X(clCreateProgramWithBinary)                \
  X(clCreateProgramWithSource)                \
  X(clCreateSubBuffer)                        \
  X(clCreateSubDevices)                       \
  X(clEnqueueBarrierWithWaitList)             \
  X(clEnqueueCopyBuffer)                      \
  X(clEnqueueFillBuffer)                      \
  X(clEnqueueMapBuffer)                       \
  X(clEnqueueMarkerWithWaitList)              \
  X(clEnqueueMigrateMemObjects)               \
  X(clEnqueueNDRangeKernel)                   \
  X(clEnqueueNativeKernel)                    \
  X(clEnqueueReadBuffer)                      \
  X(clEnqueueUnmapMemObject)                  \
  X(clEnqueueWriteBuffer)                     \
  X(clFinish)                                 \
  X(clFlush)                                  \
  X(clGetCommandQueueInfo)                    \
  X(clGetContextInfo)                         \
  X(clGetDeviceIDs)                           \
  X(clGetDeviceInfo)                          \
  X(clGetEventInfo)                           \
  X(clGetEventProfilingInfo)                  \
  X(clGetExtensionFunctionAddressForPlatform) \
  X(clGetKernelArgInfo)                       \
  X(clGetKernelInfo)                          \
  X(clGetKernelWorkGroupInfo)                 \
  X(clGetMemObjectInfo)                       \
  X(clGetPlatformIDs)                         \
  X(clGetPlatformInfo)                        \
  X(clGetProgramBuildInfo)                    \
  X(clGetProgramInfo)                         \
  X(clReleaseCommandQueue)                    \
  X(clReleaseContext)                         \
  X(clReleaseEvent)                           \
  X(clReleaseKernel)                          \
  X(clReleaseMemObject)                       \
  X(clReleaseProgram)                         \
  X(clRetainCommandQueue)                     \
  X(clRetainContext)                          \
  X(clRetainMemObject)                        \
  X(clSetMemObjectDestructorCallback)         \
  X(clSetEventCallback)                       \
  X(clSetKernelArg)                           \
  X(clWaitForEvents)

// Null with an old loader.
#define STOKER_OPENCL_LATER_FUNCTIONS(X) \
  X(clCreateProgramWithIL)               \
  X(clEnqueueSVMMemFill)                 \
  X(clEnqueueSVMMemcpy)                  \
  X(clGetKernelSubGroupInfo)             \
  X(clSVMAlloc)                          \
  X(clSVMFree)                           \
  X(clSetKernelArgSVMPointer)            \
  X(clSetKernelExecInfo)                 \
  X(clSetProgramSpecializationConstant)

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration cannot take them.
#define STOKER_DECLARE(name) decltype(&::name) name = nullptr;
  STOKER_OPENCL_1_2_FUNCTIONS(STOKER_DECLARE)
  STOKER_OPENCL_LATER_FUNCTIONS(STOKER_DECLARE)
#undef STOKER_DECLARE
};

/// Throws an Error that says what to install if there is no OpenCL loader.
const Api& api();

/// "CL_INVALID_VALUE".
std::string status_name(cl_int status);

[[noreturn]] void fail_call(cl_int status, std::string_view operation);

inline void check(cl_int status, std::string_view operation) {
  if (status != CL_SUCCESS) fail_call(status, operation);
}

/// Whether the driver answered a query. It may refuse one, but a lack of resources is no answer.
inline bool answered(cl_int status) {
  if (status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES) fail_call(status, "query");
  return status == CL_SUCCESS;
}

template <class Pointer, auto release>
using Handle = backend::Handle<Pointer, api, release>;

using ContextHandle = Handle<cl_context, &Api::clReleaseContext>;
using EventHandle = Handle<cl_event, &Api::clReleaseEvent>;
using KernelHandle = Handle<cl_kernel, &Api::clReleaseKernel>;
using MemoryHandle = Handle<cl_mem, &Api::clReleaseMemObject>;
using ProgramHandle = Handle<cl_program, &Api::clReleaseProgram>;
using QueueHandle = Handle<cl_command_queue, &Api::clReleaseCommandQueue>;

/// Calls a clCreate function, whose last parameter receives the status.
template <class Function, class... Args>
auto create(std::string_view operation, Function function, Args... args) {
  cl_int status = CL_SUCCESS;
  auto object = function(args..., &status);
  check(status, operation);
  return object;
}

/// Calls a clGet...Info function. A query that the driver refuses gives zero, which suits the many
/// that only some versions and vendors answer.
template <class T, class Function, class... Args>
T query(Function function, Args... args) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
  return answered(function(args..., sizeof(T), &value, nullptr)) ? value : T{};
}

template <class T, class Function, class... Args>
std::vector<T> query_list(Function function, Args... args) {
  constexpr std::size_t item_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  std::size_t size = 0;
  if (!answered(function(args..., 0, nullptr, &size)) || size < item_size) return {};
  std::vector<T> items(size / item_size);
  const cl_int status =
      function(args..., items.size() * item_size, static_cast<void*>(items.data()), nullptr);
  return answered(status) ? items : std::vector<T>{};
}

template <class Function, class... Args>
std::string query_text(Function function, Args... args) {
  const std::vector<char> text = query_list<char>(function, args...);
  return std::string(trim({text.data(), text.size()}));
}

std::vector<cl_platform_id> list_platforms();
std::vector<cl_device_id> list_devices(cl_platform_id platform);

/// A program lists every device of its context, but has a binary only for those it was built for.
std::string binary_of(cl_program program, cl_device_id device);

}  // namespace stoker::opencl
