#include <fmt/core.h>

#include <algorithm>

#include "backends/opencl/context.hpp"
#include "backends/pci.hpp"
#include "support/text.hpp"

namespace stoker::opencl {
namespace {

template <class T>
T device_info(cl_device_id device, cl_device_info name) {
  return query<T>(api().clGetDeviceInfo, device, name);
}

std::string device_text(cl_device_id device, cl_device_info name) {
  return query_text(api().clGetDeviceInfo, device, name);
}

DeviceType type_of(cl_device_id device) {
  const auto type = device_info<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::accelerator;
}

// PoCL's CPU kernels are plain functions, which take any pointer, though older versions report
// only fine-grained buffers.
bool takes_host_pointers(cl_device_id device) {
  if (type_of(device) != DeviceType::cpu || svm_support(device) != Svm::fine) return false;
  const auto svm = device_info<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
  return (svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0 || is_pocl(device);
}

// Some drivers abort on a query that they do not know, so each is guarded by its extension.
void read_extensions(cl_device_id device, DeviceProperties& properties) {
  const std::string extensions = device_text(device, CL_DEVICE_EXTENSIONS);
  const auto has = [&](std::string_view name) { return has_item(extensions, name); };
  const auto number = [&](cl_device_info name) { return device_info<cl_uint>(device, name); };

  properties.float16 = has("cl_khr_fp16");
  if (has("cl_khr_pci_bus_info")) {
    const auto pci = device_info<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
    backend::set_pci_slot(properties, pci.pci_domain, pci.pci_bus, pci.pci_device);
  }
  if (has("cl_intel_device_attribute_query") && properties.type == DeviceType::gpu) {
    properties.slices = number(CL_DEVICE_NUM_SLICES_INTEL);
    properties.subslices = properties.slices * number(CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL);
    properties.threads_per_unit = number(CL_DEVICE_NUM_THREADS_PER_EU_INTEL);
  }
  if (has("cl_intel_required_subgroup_size")) {
    properties.subgroup_sizes =
        query_list<std::size_t>(api().clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  } else if (has("cl_nv_device_attribute_query")) {
    properties.subgroup_sizes = {number(CL_DEVICE_WARP_SIZE_NV)};
    properties.architecture = fmt::format("sm_{}{}", number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                                          number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  } else if (has("cl_amd_device_attribute_query") && properties.type == DeviceType::gpu) {
    properties.subgroup_sizes = {number(CL_DEVICE_WAVEFRONT_WIDTH_AMD)};
  }
}

}  // namespace

Svm svm_support(cl_device_id device) {
  const bool too_old = device_text(device, CL_DEVICE_VERSION).starts_with("OpenCL 1.");
  if (too_old || api().clSVMAlloc == nullptr) return Svm::none;
  const auto svm = device_info<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
  if ((svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0) return Svm::fine;
  return (svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0 ? Svm::coarse : Svm::none;
}

bool is_pocl(cl_device_id device) {
  auto* const platform = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  return query_text(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME) ==
         "Portable Computing Language";
}

DeviceProperties read_properties(cl_device_id device) {
  const auto number = [&](cl_device_info name) { return device_info<cl_uint>(device, name); };
  const auto bytes = [&](cl_device_info name) { return device_info<cl_ulong>(device, name); };
  const auto size = [&](cl_device_info name) { return device_info<std::size_t>(device, name); };

  DeviceProperties properties;
  properties.name = device_text(device, CL_DEVICE_NAME);
  properties.type = type_of(device);
  properties.vendor = device_text(device, CL_DEVICE_VENDOR);
  properties.vendor_id = number(CL_DEVICE_VENDOR_ID);
  properties.driver_version = device_text(device, CL_DRIVER_VERSION);
  properties.clock_mhz = number(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  properties.compute_units = number(CL_DEVICE_MAX_COMPUTE_UNITS);
  properties.vector_width = std::max(1U, number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
  properties.timer_resolution_ns = static_cast<double>(size(CL_DEVICE_PROFILING_TIMER_RESOLUTION));
  properties.total_memory = bytes(CL_DEVICE_GLOBAL_MEM_SIZE);
  properties.max_allocation = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  properties.local_memory = bytes(CL_DEVICE_LOCAL_MEM_SIZE);
  properties.cache_size = bytes(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  properties.alignment = std::max(1U, number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
  properties.max_group_size = size(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  auto block =
      query_list<std::size_t>(api().clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  block.resize(3, 1);
  properties.max_block = {block[0], block[1], block[2]};
  const std::size_t most = number(CL_DEVICE_ADDRESS_BITS) == 32 ? UINT32_MAX : INT64_MAX;
  properties.max_grid = {most, most, most};
  properties.float64 = device_info<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  properties.unified_memory =
      properties.type == DeviceType::cpu || number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  properties.addresses = svm_support(device) != Svm::none;
  properties.host_pointers = takes_host_pointers(device);
  read_extensions(device, properties);
  return properties;
}

}  // namespace stoker::opencl
