#include <array>

#include "backends/cuda/context.hpp"
#include "backends/pci.hpp"

namespace stoker::cuda {

int attribute(CUdevice device, CUdevice_attribute name) {
  int value = 0;
  return answered(api().cuDeviceGetAttribute(&value, name, device)) ? value : 0;
}

int compute_capability(CUdevice device) {
  return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

std::string driver_version() {
  int version = 0;
  check(api().cuDriverGetVersion(&version), "reading the driver's version");
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

DeviceProperties read_properties(CUdevice device) {
  const auto number = [&](CUdevice_attribute name) {
    return static_cast<std::uint32_t>(attribute(device, name));
  };
  std::array<char, 256> name{};
  check(api().cuDeviceGetName(name.data(), name.size() - 1, device), "reading a device's name");
  const int capability = compute_capability(device);

  DeviceProperties properties;
  properties.name = name.data();
  properties.vendor = "NVIDIA Corporation";
  properties.vendor_id = backend::nvidia_vendor_id;
  backend::set_pci_slot(properties, number(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                        number(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                        number(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
  properties.architecture = fmt::format("sm_{}", capability);
  properties.driver_version = driver_version();
  properties.clock_mhz = number(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  properties.compute_units = number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  properties.subgroup_sizes = {number(CU_DEVICE_ATTRIBUTE_WARP_SIZE)};
  properties.threads_per_unit = number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) /
                                std::max(1U, number(CU_DEVICE_ATTRIBUTE_WARP_SIZE));
  properties.timer_resolution_ns = 500;  // As documented for cuEventElapsedTime.
  check(api().cuDeviceTotalMem(&properties.total_memory, device), "reading a device's memory");
  properties.max_allocation = properties.total_memory;
  properties.local_memory = number(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  properties.cache_size = number(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  properties.alignment = 256;
  properties.max_group_size = number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  properties.max_block = {number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                          number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                          number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
  properties.max_grid = {number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                         number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                         number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
  properties.float16 = capability >= 53;
  properties.float64 = true;
  properties.unified_memory = number(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  properties.addresses = true;
  properties.clusters = number(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0;
  properties.cooperative_launch = number(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0;
  properties.tensor_maps = number(CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED) != 0;
  return properties;
}

}  // namespace stoker::cuda
