#include "backends/level_zero/hardware.hpp"

#include <algorithm>

#include "backends/pci.hpp"
#include "support/error.hpp"
#include "support/ze_identity.hpp"

namespace stoker::level_zero {
namespace {

constexpr std::string_view reading = "reading a device's properties";

template <class T, class Function, class Object>
T properties_of(Object object, Function function, ze_structure_type_t type) {
  auto properties = described<T>(type);
  check(function(object, &properties), reading);
  return properties;
}

ze_driver_properties_t driver_properties(ze_driver_handle_t driver) {
  return properties_of<ze_driver_properties_t>(driver, api().zeDriverGetProperties,
                                               ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
}

ze_api_version_t api_version(ze_driver_handle_t driver) {
  ze_api_version_t version = ZE_API_VERSION_1_0;
  check(api().zeDriverGetApiVersion(driver, &version), reading);
  return version;
}

bool has_extension(ze_driver_handle_t driver, std::string_view name) {
  const auto extensions =
      enumerate(ze_driver_extension_properties_t{}, api().zeDriverGetExtensionProperties, driver);
  return std::ranges::any_of(extensions, [&](const auto& known) { return known.name == name; });
}

std::string vendor_name(std::uint32_t id) {
  switch (id) {
    case backend::intel_vendor_id: return "Intel(R) Corporation";
    case backend::nvidia_vendor_id: return "NVIDIA Corporation";
    case 0x1002:
    case 0x1022: return "Advanced Micro Devices, Inc.";
    default: return fmt::format("vendor {:#06x}", id);
  }
}

void read_general(Hardware& hardware) {
  // The newer type gives the timer's rate in hertz, which is exact where nanoseconds are rounded.
  const auto general = properties_of<ze_device_properties_t>(
      hardware.device, api().zeDeviceGetProperties,
      api_version(hardware.driver) >= ZE_API_VERSION_1_2 ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                                         : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  DeviceProperties& properties = hardware.properties;
  properties.name = general.name;
  properties.type = general.type == ZE_DEVICE_TYPE_GPU ? DeviceType::gpu : DeviceType::accelerator;
  if (general.type == ZE_DEVICE_TYPE_CPU) {
    properties.type = DeviceType::cpu;
    properties.vector_width = std::max(1U, general.physicalEUSimdWidth);
  }
  properties.vendor = vendor_name(general.vendorId);
  properties.vendor_id = general.vendorId;
  properties.device_id = general.deviceId;
  properties.clock_mhz = general.coreClockRate;
  properties.compute_units =
      general.numSlices * general.numSubslicesPerSlice * general.numEUsPerSubslice;
  if (properties.type == DeviceType::gpu) {
    properties.slices = general.numSlices;
    properties.subslices = general.numSlices * general.numSubslicesPerSlice;
    properties.threads_per_unit = general.numThreadsPerEU;
  }
  properties.unified_memory = properties.type == DeviceType::cpu ||
                              (general.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) != 0;
  properties.timer_resolution_ns = nanoseconds_per_tick(general.timerResolution);
  hardware.ordinary_allocation_limit = general.maxMemAllocSize;
  hardware.global_ticks = {properties.timer_resolution_ns, general.timestampValidBits};
  hardware.kernel_ticks = {properties.timer_resolution_ns, general.kernelTimestampValidBits};
}

void read_memory(Hardware& hardware) {
  DeviceProperties& properties = hardware.properties;
  for (const auto& memory : enumerate(
           described<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES),
           api().zeDeviceGetMemoryProperties, hardware.device)) {
    properties.total_memory += memory.totalSize;
  }
  for (const auto& cache :
       enumerate(described<ze_device_cache_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES),
                 api().zeDeviceGetCacheProperties, hardware.device)) {
    properties.cache_size = std::max(properties.cache_size, cache.cacheSize);
  }
  properties.total_memory = std::max(properties.total_memory, hardware.ordinary_allocation_limit);
  properties.max_allocation = has_extension(hardware.driver, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME)
                                  ? properties.total_memory
                                  : hardware.ordinary_allocation_limit;
  properties.alignment = 128;  // What each allocation asks for.
  properties.addresses = true;
}

void read_kernel_limits(Hardware& hardware) {
  DeviceProperties& properties = hardware.properties;
  const auto compute = properties_of<ze_device_compute_properties_t>(
      hardware.device, api().zeDeviceGetComputeProperties,
      ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  properties.max_group_size = compute.maxTotalGroupSize;
  properties.max_block = {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ};
  properties.max_grid = {compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ};
  properties.local_memory = compute.maxSharedLocalMemory;
  properties.subgroup_sizes.assign(
      compute.subGroupSizes, compute.subGroupSizes + std::min<std::size_t>(compute.numSubGroupSizes,
                                                                           ZE_SUBGROUPSIZE_COUNT));

  const auto modules = properties_of<ze_device_module_properties_t>(
      hardware.device, api().zeDeviceGetModuleProperties,
      ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  properties.float16 = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP16) != 0;
  properties.float64 = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0;
  hardware.rounds_divisions = (modules.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT) != 0;
  hardware.spirv = {.version = {ZE_MAJOR_VERSION(modules.spirvVersionSupported),
                                ZE_MINOR_VERSION(modules.spirvVersionSupported)},
                    .fp16 = properties.float16,
                    .fp64 = properties.float64,
                    .int64_atomics = (modules.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS) != 0};
}

void choose_queue_groups(Hardware& hardware) {
  const auto groups = enumerate(described<ze_command_queue_group_properties_t>(
                                    ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
                                api().zeDeviceGetCommandQueueGroupProperties, hardware.device);
  constexpr std::uint32_t compute = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
  constexpr std::uint32_t copy = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  const auto first_with = [&](std::uint32_t flags) {
    const auto found = std::ranges::find(
        groups, flags, [](const auto& group) { return group.flags & (compute | copy); });
    return static_cast<std::uint32_t>(found - groups.begin());
  };
  hardware.compute_group = first_with(compute | copy);
  if (hardware.compute_group == groups.size()) {
    fail(ErrorCode::unsupported, "{} has no queue that both computes and copies",
         hardware.properties.name);
  }
  hardware.copy_group =
      first_with(copy) < groups.size() ? first_with(copy) : hardware.compute_group;
  hardware.properties.cooperative_launch =
      (groups[hardware.compute_group].flags &
       ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS) != 0;
}

}  // namespace

Hardware::Hardware(ze_driver_handle_t its_driver, ze_device_handle_t its_device)
    : driver(its_driver), device(its_device) {
  properties.driver_version = driver_version(driver);
  properties.emulated = is_stokers_own(driver);
  read_general(*this);
  read_memory(*this);
  read_kernel_limits(*this);
  choose_queue_groups(*this);
}

bool Hardware::reaches(ze_device_handle_t other) const {
  ze_bool_t reachable = 0;
  return other == device ||
         (answered(api().zeDeviceCanAccessPeer(device, other, &reachable)) && reachable != 0);
}

std::string driver_version(ze_driver_handle_t driver) {
  const ze_api_version_t version = api_version(driver);
  return fmt::format("{}.{}.{}", ZE_MAJOR_VERSION(version), ZE_MINOR_VERSION(version),
                     driver_properties(driver).driverVersion);
}

bool is_stokers_own(ze_driver_handle_t driver) {
  return std::ranges::equal(driver_properties(driver).uuid.id, ze_driver_uuid);
}

}  // namespace stoker::level_zero
