#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/extent.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// In the order that best_device() prefers.
enum class DeviceType { gpu, accelerator, cpu };

std::string_view name_of(DeviceType type);

/// What a device is and what it can do. Sizes are in bytes; a number that is unknown is 0.
struct DeviceProperties {
  std::string name;
  DeviceType type = DeviceType::gpu;
  std::string vendor;
  std::uint32_t vendor_id = 0;  ///< PCI vendor id.
  std::uint32_t device_id = 0;  ///< PCI device id.
  std::string pci_address;      ///< Such as "0000:3b:00.0"; empty where unknown.
  std::string architecture;     ///< Such as "sm_90"; empty where the driver does not say.
  std::string driver_version;

  std::uint32_t clock_mhz = 0;
  std::uint32_t compute_units = 0;
  std::uint32_t threads_per_unit = 0;  ///< Warps on an SM, or threads on an EU.
  std::uint32_t slices = 0;            ///< Of an Intel GPU.
  std::uint32_t subslices = 0;         ///< In all of its slices.
  std::uint32_t vector_width = 1;      ///< Floats in one work item's native vector.
  std::vector<std::size_t> subgroup_sizes;
  double timer_resolution_ns = 0;

  std::size_t total_memory = 0;
  std::size_t max_allocation = 0;
  std::size_t local_memory = 0;  ///< For one group.
  std::size_t cache_size = 0;    ///< The last level.
  std::size_t alignment = 0;     ///< Of every allocation.

  std::size_t max_group_size = 0;
  Extent max_block;
  Extent max_grid;

  bool float16 = false;
  bool float64 = false;
  bool unified_memory = false;  ///< The device works in the host's memory.
  bool addresses = false;       ///< Buffers can have addresses.
  bool host_pointers = false;   ///< Kernels and the host can use each other's addresses.
  bool clusters = false;
  bool cooperative_launch = false;
  bool tensor_maps = false;
  bool emulated = false;  ///< Stoker's own Level Zero driver presents it, over OpenCL.
};

/// An installed driver, or a back end that has none.
struct Driver {
  std::string backend;  ///< "cuda", "level_zero" or "opencl".
  std::string name;
  std::string version;
  std::vector<std::string> device_ids;
  std::string problem;  ///< Why it is missing or incomplete, and what to install.
};

/// What one compiled kernel needs of its device. A number that the driver does not give is 0.
struct KernelProperties {
  std::size_t simd_width = 0;
  std::size_t registers = 0;       ///< For each work item.
  std::size_t local_memory = 0;    ///< Bytes for each group, before what a launch adds.
  std::size_t private_memory = 0;  ///< Bytes of stack and spills for each work item.
  std::size_t max_group_size = 0;
  std::size_t suggested_group_size = 0;
};

}  // namespace stoker

#pragma GCC visibility pop
