// An OpenCL loader layer (OPENCL_LAYERS) that makes any device look like a small discrete GPU with
// OpenCL 1.2: no shared virtual memory, small groups, and memory that runs out. Built with
// STOKER_BUFFER_SVM, it has the shared virtual memory that newer GPUs have: buffers, but not all
// of the host's memory. With STOKER_TEST_NO_FLOAT64 in the environment, it also lacks float64.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>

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

bool hides_float64() { return std::getenv("STOKER_TEST_NO_FLOAT64") != nullptr; }

cl_int extensions_without_float64(cl_device_id device, std::size_t room, void* to,
                                  std::size_t* size) {
  const cl_int status = next->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, room, to, size);
  const char* const name = "cl_khr_fp64";
  if (status != CL_SUCCESS || to == nullptr) return status;
  char* const found = std::strstr(static_cast<char*>(to), name);
  if (found != nullptr) std::memset(found, ' ', std::strlen(name));
  return status;
}

// The compiler underneath still has doubles, so each of their names becomes an unknown one.
cl_program create_program_without_float64(cl_context context, cl_uint count, const char** parts,
                                          const std::size_t* lengths, cl_int* status) {
  std::string source = "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n";
  for (const char* stem : {"double", "convert_double", "as_double"}) {
    for (const char* lanes : {"", "2", "3", "4", "8", "16"}) {
      source.append("#undef ").append(stem).append(lanes);
      source.append("\n#define ").append(stem).append(lanes).append(" no_float64_here\n");
    }
  }
  for (cl_uint part = 0; part < count; ++part) {
    const bool counted = lengths != nullptr && lengths[part] != 0;
    source.append(parts[part], counted ? lengths[part] : std::strlen(parts[part]));
  }
  const char* text = source.c_str();
  return next->clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t room, void* to,
                   std::size_t* size) {
  const auto give = [&](const auto& value) { return answer(value, room, to, size); };
  if (hides_float64() && name == CL_DEVICE_DOUBLE_FP_CONFIG) return give(cl_device_fp_config{0});
  if (hides_float64() && name == CL_DEVICE_EXTENSIONS) {
    return extensions_without_float64(device, room, to, size);
  }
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
  if (hides_float64()) overrides.clCreateProgramWithSource = create_program_without_float64;
  *own = &overrides;
  *own_entries = sizeof overrides / sizeof(void*);
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
