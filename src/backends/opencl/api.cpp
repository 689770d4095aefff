#include "backends/opencl/api.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace stoker::opencl {
namespace {

Api load_api() {
  const SharedLibrary library({"libOpenCL.so.1"},
                              "install an OpenCL driver (for the CPU on Debian: apt install "
                              "ocl-icd-libopencl1 pocl-opencl-icd)");
  Api table;
#define STOKER_LOAD(name) library.load(table.name, #name);
  STOKER_OPENCL_1_2_FUNCTIONS(STOKER_LOAD)
#undef STOKER_LOAD
#define STOKER_LOAD(name) library.load_optional(table.name, #name);
  STOKER_OPENCL_LATER_FUNCTIONS(STOKER_LOAD)
#undef STOKER_LOAD
  return table;
}

ErrorCode code_for(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY: return ErrorCode::out_of_memory;
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_INVALID_BINARY:
    case CL_INVALID_BUILD_OPTIONS: return ErrorCode::build_failed;
    case CL_COMPILER_NOT_AVAILABLE:
    case CL_PROFILING_INFO_NOT_AVAILABLE: return ErrorCode::unsupported;
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return ErrorCode::device_lost;
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_ARG_VALUE:
    case CL_INVALID_GLOBAL_WORK_SIZE:
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE: return ErrorCode::bad_input;
    default: return ErrorCode::system;
  }
}

}  // namespace

const Api& api() {
  static Api table = load_api();  // Not const, so that tests can put failures in.
  return table;
}

std::string status_name(cl_int status) {
#define STOKER_NAME(name) \
  case name: return #name;
  switch (status) {
    STOKER_NAME(CL_DEVICE_NOT_FOUND)
    STOKER_NAME(CL_DEVICE_NOT_AVAILABLE)
    STOKER_NAME(CL_COMPILER_NOT_AVAILABLE)
    STOKER_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    STOKER_NAME(CL_OUT_OF_RESOURCES)
    STOKER_NAME(CL_OUT_OF_HOST_MEMORY)
    STOKER_NAME(CL_PROFILING_INFO_NOT_AVAILABLE)
    STOKER_NAME(CL_MEM_COPY_OVERLAP)
    STOKER_NAME(CL_BUILD_PROGRAM_FAILURE)
    STOKER_NAME(CL_MAP_FAILURE)
    STOKER_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET)
    STOKER_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    STOKER_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
    STOKER_NAME(CL_INVALID_VALUE)
    STOKER_NAME(CL_INVALID_DEVICE_TYPE)
    STOKER_NAME(CL_INVALID_PLATFORM)
    STOKER_NAME(CL_INVALID_DEVICE)
    STOKER_NAME(CL_INVALID_CONTEXT)
    STOKER_NAME(CL_INVALID_QUEUE_PROPERTIES)
    STOKER_NAME(CL_INVALID_COMMAND_QUEUE)
    STOKER_NAME(CL_INVALID_HOST_PTR)
    STOKER_NAME(CL_INVALID_MEM_OBJECT)
    STOKER_NAME(CL_INVALID_BINARY)
    STOKER_NAME(CL_INVALID_BUILD_OPTIONS)
    STOKER_NAME(CL_INVALID_PROGRAM)
    STOKER_NAME(CL_INVALID_PROGRAM_EXECUTABLE)
    STOKER_NAME(CL_INVALID_KERNEL_NAME)
    STOKER_NAME(CL_INVALID_KERNEL_DEFINITION)
    STOKER_NAME(CL_INVALID_KERNEL)
    STOKER_NAME(CL_INVALID_ARG_INDEX)
    STOKER_NAME(CL_INVALID_ARG_VALUE)
    STOKER_NAME(CL_INVALID_ARG_SIZE)
    STOKER_NAME(CL_INVALID_KERNEL_ARGS)
    STOKER_NAME(CL_INVALID_WORK_DIMENSION)
    STOKER_NAME(CL_INVALID_WORK_GROUP_SIZE)
    STOKER_NAME(CL_INVALID_WORK_ITEM_SIZE)
    STOKER_NAME(CL_INVALID_GLOBAL_OFFSET)
    STOKER_NAME(CL_INVALID_EVENT_WAIT_LIST)
    STOKER_NAME(CL_INVALID_EVENT)
    STOKER_NAME(CL_INVALID_OPERATION)
    STOKER_NAME(CL_INVALID_BUFFER_SIZE)
    STOKER_NAME(CL_INVALID_GLOBAL_WORK_SIZE)
    STOKER_NAME(CL_INVALID_PROPERTY)
    STOKER_NAME(CL_INVALID_SPEC_ID)
    default: return fmt::format("OpenCL status {}", status);
  }
#undef STOKER_NAME
}

void fail_call(cl_int status, std::string_view operation) {
  fail(code_for(status), "{}: the OpenCL driver gave {}", operation, status_name(status));
}

std::vector<cl_platform_id> list_platforms() {
  cl_uint count = 0;
  if (!answered(api().clGetPlatformIDs(0, nullptr, &count)) || count == 0) return {};
  std::vector<cl_platform_id> platforms(count);
  check(api().clGetPlatformIDs(count, platforms.data(), nullptr), "listing platforms");
  return platforms;
}

std::vector<cl_device_id> list_devices(cl_platform_id platform) {
  constexpr cl_device_type types =
      CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
  cl_uint count = 0;
  const cl_int status = api().clGetDeviceIDs(platform, types, 0, nullptr, &count);
  if (!answered(status) || count == 0) return {};
  std::vector<cl_device_id> devices(count);
  check(api().clGetDeviceIDs(platform, types, count, devices.data(), nullptr), "listing devices");
  return devices;
}

std::string binary_of(cl_program program, cl_device_id device) {
  const auto get = api().clGetProgramInfo;
  const auto devices = query_list<cl_device_id>(get, program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(get, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<std::string> binaries;
  std::vector<char*> targets;
  binaries.reserve(sizes.size());
  targets.reserve(sizes.size());
  for (const std::size_t size : sizes) targets.push_back(binaries.emplace_back(size, '\0').data());
  check(get(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*),
            static_cast<void*>(targets.data()), nullptr),
        "reading a program's binary");
  return binaries.at(std::ranges::find(devices, device) - devices.begin());
}

}  // namespace stoker::opencl
