// An OpenCL loader layer (OPENCL_LAYERS) that makes any device look like a small discrete GPU with
// OpenCL 1.2: no shared virtual memory, small groups, and memory that runs out. Built with
// STOKER_BUFFER_SVM, it has the shared virtual memory that newer GPUs have: buffers, but not all
// of the host's memory.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <array>
#include <atomic>
#include <cstring>

namespace {

constexpr cl_ulong claimed_memory = cl_ulong{4} << 30;
// As if another process held the rest.
constexpr std::size_t real_memory = std::size_t{3} << 30;

const cl_icd_dispatch* next = nullptr;
std::atomic<std::size_t> allocated{0};

template <class T>
cl_int answer(const T& value, std::size_t room, void* to, std::size_t* size) {
  if (to != nullptr && room < sizeof value) return CL_INVALID_VALUE;
  if (to != nullptr) std::memcpy(to, &value, sizeof value);
  if (size != nullptr) *size = sizeof value;
  return CL_SUCCESS;
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t room, void* to,
                   std::size_t* size) {
  const auto give = [&](const auto& value) { return answer(value, room, to, size); };
  switch (name) {
    case CL_DEVICE_TYPE: return give(cl_device_type{CL_DEVICE_TYPE_GPU});
#ifdef STOKER_BUFFER_SVM
    case CL_DEVICE_VERSION: return give("OpenCL 3.0 plain GPU");
    case CL_DEVICE_SVM_CAPABILITIES:
      return give(cl_bitfield{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER});
#else
    case CL_DEVICE_VERSION: return give("OpenCL 1.2 plain GPU");
    case CL_DEVICE_SVM_CAPABILITIES: return CL_INVALID_VALUE;
#endif
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return give(cl_bool{CL_FALSE});
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return give(cl_uint{1});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return give(std::size_t{256});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return give(std::array<std::size_t, 3>{256, 256, 64});
    case CL_DEVICE_LOCAL_MEM_SIZE: return give(cl_ulong{32768});
    case CL_DEVICE_GLOBAL_MEM_SIZE: return give(claimed_memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return give(claimed_memory / 2);
    default: return next->clGetDeviceInfo(device, name, room, to, size);
  }
}

cl_int kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                   std::size_t room, void* to, std::size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE) return answer(std::size_t{256}, room, to, size);
  return next->clGetKernelWorkGroupInfo(kernel, device, name, room, to, size);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* status) {
  if (allocated + size > real_memory) {
    if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = next->clCreateBuffer(context, flags, size, host, status);
  if (buffer == nullptr) return nullptr;
  allocated += size;
  next->clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* bytes) { allocated -= reinterpret_cast<std::size_t>(bytes); },
      reinterpret_cast<void*>(size));
  return buffer;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info name, std::size_t room, void* to, std::size_t* size) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(cl_layer_api_version{CL_LAYER_API_VERSION_100}, room, to, size);
}

cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  static cl_icd_dispatch overrides{};
  next = target;
  overrides.clGetDeviceInfo = device_info;
  overrides.clGetKernelWorkGroupInfo = kernel_info;
  overrides.clCreateBuffer = create_buffer;
  *own = &overrides;
  *own_entries = sizeof overrides / sizeof(void*);
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
