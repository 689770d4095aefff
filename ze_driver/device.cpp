#include "device.hpp"

#include "backends/opencl/spirv_support.hpp"
#include "clock.hpp"
#include "driver.hpp"
#include "memory.hpp"
#include "strict.hpp"
#include "support/numbers.hpp"
#include "support/ze_identity.hpp"

namespace stoker::ze {
namespace {

using opencl::api;

std::uint32_t saturate(std::size_t value) {
  return static_cast<std::uint32_t>(std::min<std::size_t>(value, UINT32_MAX));
}

ze_device_type_t device_type(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return ZE_DEVICE_TYPE_GPU;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? ZE_DEVICE_TYPE_CPU : ZE_DEVICE_TYPE_FPGA;
}

// The two interfaces give the same bits to the first six flags, and swap the last two.
ze_device_fp_flags_t float_flags(cl_device_fp_config config) {
  auto flags = static_cast<ze_device_fp_flags_t>(config & ((CL_FP_FMA << 1) - 1));
  if ((config & CL_FP_SOFT_FLOAT) != 0) flags |= ZE_DEVICE_FP_FLAG_SOFT_FLOAT;
  if ((config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    flags |= ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
  }
  return flags;
}

}  // namespace

QueueGroup queue_group(std::uint32_t ordinal) {
  if (ordinal > static_cast<std::uint32_t>(QueueGroup::copy)) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "there is no queue group {}; use 0 or 1", ordinal);
  }
  return static_cast<QueueGroup>(ordinal);
}

bool Device::can_serve(cl_device_id id) {
  return opencl::spirv_support(id).version.major != 0 &&
         opencl::query<cl_device_svm_capabilities>(api().clGetDeviceInfo, id,
                                                   CL_DEVICE_SVM_CAPABILITIES) != 0;
}

Device::Device(Driver& driver, cl_device_id id, Device* parent, std::size_t index)
    : driver_(driver),
      id_(id),
      parent_(parent),
      shown_parent_(parent),
      index_(index),
      identity_(parent != nullptr ? parent->identity_
                                  : text(CL_DEVICE_NAME) + ", " + text(CL_DRIVER_VERSION)),
      max_allocation_(query<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
      local_memory_(query<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)) {
  // An allocation takes whole pages, and one more to align its start.
  max_allocation_ = (max_allocation_ / page_size() - 1) * page_size();
  // Intel's GPUs go beyond this only with the relaxed-limits extension.
  if (is_strict()) max_allocation_ = std::min(max_allocation_, 4 * gib);
  const auto sizes =
      opencl::query_list<std::size_t>(api().clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sizes.begin(), std::min(sizes.size(), max_group_.size()), max_group_.begin());
  if (parent != nullptr) return;
  for (cl_device_id part : partition()) {
    sub_devices_.push_back(std::make_unique<Device>(driver, part, this, sub_devices_.size()));
  }
}

// By NUMA node where there are several, or else in halves.
std::vector<cl_device_id> Device::partition() const {
  using Scheme = std::array<cl_device_partition_property, 3>;
  const cl_uint half = query<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) / 2;
  if (half == 0) return {};
  for (const Scheme& scheme :
       {Scheme{CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0},
        Scheme{CL_DEVICE_PARTITION_EQUALLY, half, 0}}) {
    cl_uint count = 0;
    const auto create = api().clCreateSubDevices;
    if (create(id_, scheme.data(), 0, nullptr, &count) != CL_SUCCESS || count < 2) continue;
    std::vector<cl_device_id> parts(count);
    if (create(id_, scheme.data(), count, parts.data(), nullptr) == CL_SUCCESS) return parts;
  }
  return {};
}

std::string Device::text(cl_device_info what) const {
  return opencl::query_text(api().clGetDeviceInfo, id_, what);
}

bool Device::has_extension(std::string_view name) const {
  return has_item(text(CL_DEVICE_EXTENSIONS), name);
}

formats::SpirvSupport Device::spirv_support() const { return opencl::spirv_support(id_); }

void Device::get_sub_devices(std::uint32_t& count, ze_device_handle_t* devices) const {
  report_list(count, devices, sub_devices_.size(),
              [&](auto& device, auto index) { device = sub_devices_[index].get(); });
}

void Device::get_properties(ze_device_properties_t& properties) const {
  clear(properties);
  properties.type = device_type(query<cl_device_type>(CL_DEVICE_TYPE));
  properties.vendorId = query<cl_uint>(CL_DEVICE_VENDOR_ID);
  if (query<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE) {
    properties.flags |= ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
  }
  if (query<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT) == CL_TRUE) {
    properties.flags |= ZE_DEVICE_PROPERTY_FLAG_ECC;
  }
  if (shown_parent_ != nullptr) {
    properties.flags |= ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE;
    properties.subdeviceId = saturate(index_);
  }
  properties.coreClockRate = query<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  properties.maxMemAllocSize = max_allocation_;
  properties.maxHardwareContexts = 2 * queues_per_group;
  // OpenCL knows only compute units, so each is a sub-slice of one EU with one thread.
  properties.numSlices = properties.numEUsPerSubslice = properties.numThreadsPerEU = 1;
  properties.numSubslicesPerSlice = query<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  properties.physicalEUSimdWidth = query<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  const bool per_second = properties.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  properties.timerResolution =
      per_second ? std::chrono::seconds(1) / timer().tick : timer().tick.count();
  properties.timestampValidBits = properties.kernelTimestampValidBits = timer().valid_bits;
  write_uuid(properties.uuid.id, {identity_, std::to_string(root().index_),
                                  parent_ != nullptr ? std::to_string(index_) : ""});
  // ze_event_query_kernel_timestamps_ext_properties_t, from API 1.6.
  constexpr auto timestamp_kinds_type = static_cast<ze_structure_type_t>(0x10011);
  if (auto* kinds = find_extension<OneWordExtension>(properties.pNext, timestamp_kinds_type)) {
    kinds->value = ZE_BIT(0) | ZE_BIT(1);  // In ticks, and in the host's time.
  }
  write_text(properties.name, std::string(ze_device_name_prefix) + text(CL_DEVICE_NAME));
}

void Device::get_compute_properties(ze_device_compute_properties_t& properties) const {
  clear(properties);
  properties.maxTotalGroupSize = saturate(query<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
  properties.maxGroupSizeX = saturate(max_group_[0]);
  properties.maxGroupSizeY = saturate(max_group_[1]);
  properties.maxGroupSizeZ = saturate(max_group_[2]);
  properties.maxGroupCountX = properties.maxGroupCountY = properties.maxGroupCountZ = UINT32_MAX;
  properties.maxSharedLocalMemory = saturate(local_memory_);
  for (const std::size_t size : opencl::query_list<std::size_t>(api().clGetDeviceInfo, id_,
                                                                CL_DEVICE_SUB_GROUP_SIZES_INTEL)) {
    if (properties.numSubGroupSizes == ZE_SUBGROUPSIZE_COUNT) break;
    properties.subGroupSizes[properties.numSubGroupSizes++] = saturate(size);
  }
}

void Device::get_module_properties(ze_device_module_properties_t& properties) const {
  clear(properties);
  const formats::SpirvSupport support = spirv_support();
  properties.spirvVersionSupported = ZE_MAKE_VERSION(support.version.major, support.version.minor);
  if (support.fp16) properties.flags |= ZE_DEVICE_MODULE_FLAG_FP16;
  if (support.fp64) properties.flags |= ZE_DEVICE_MODULE_FLAG_FP64;
  if (support.int64_atomics) properties.flags |= ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  properties.fp16flags = float_flags(query<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG));
  properties.fp32flags = float_flags(query<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG));
  properties.fp64flags = float_flags(query<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG));
  properties.maxArgumentsSize = saturate(query<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE));
  properties.printfBufferSize = saturate(query<std::size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE));
  write_uuid(properties.nativeKernelSupported.id, {identity_});
  if (auto* atomics = find_extension<ze_float_atomic_ext_properties_t>(
          properties.pNext, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES)) {
    // cl_ext_float_atomics is newer than some OpenCL headers. Its flags have the same bits.
    constexpr cl_device_info single_query = 0x4231, double_query = 0x4232, half_query = 0x4233;
    atomics->fp16Flags = saturate(query<cl_bitfield>(half_query));
    atomics->fp32Flags = saturate(query<cl_bitfield>(single_query));
    atomics->fp64Flags = saturate(query<cl_bitfield>(double_query));
  }
}

void Device::get_queue_groups(std::uint32_t& count,
                              ze_command_queue_group_properties_t* groups) const {
  report_list(count, groups, 2, [](auto& group, auto ordinal) {
    group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (queue_group(ordinal) == QueueGroup::compute) {
      group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                     ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    }
    group.maxMemoryFillPatternSize = max_fill_pattern;
    group.numQueues = queues_per_group;
  });
}

void Device::get_memories(std::uint32_t& count, ze_device_memory_properties_t* memories) const {
  report_list(count, memories, 1, [&](auto& memory, auto) {
    clear(memory);
    memory.totalSize = query<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
    write_text(memory.name, "OpenCL global memory");
  });
}

void Device::get_memory_access(ze_device_memory_access_properties_t& properties) const {
  clear(properties);
  ze_memory_access_cap_flags_t fine =
      ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  properties.deviceAllocCapabilities = fine;
  if (!driver_.has_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) return;
  fine |= ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
  if (driver_.has_svm(CL_DEVICE_SVM_ATOMICS)) fine |= ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC;
  properties.hostAllocCapabilities = properties.sharedSingleDeviceAllocCapabilities =
      properties.sharedCrossDeviceAllocCapabilities = fine;
  if (driver_.has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) {
    properties.sharedSystemAllocCapabilities = fine;
  }
}

void Device::get_caches(std::uint32_t& count, ze_device_cache_properties_t* caches) const {
  const auto size = query<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  report_list(count, caches, size != 0 ? 1 : 0, [&](auto& cache, auto) {
    clear(cache);
    cache.cacheSize = size;
  });
}

void Device::get_image_properties(ze_device_image_properties_t& properties) const {
  clear(properties);
}

void Device::get_external_memory(ze_device_external_memory_properties_t& properties) const {
  clear(properties);
}

bool Device::reaches(const Device& peer) const {
  return &root() == &peer.root() ||
         (&driver_ == &peer.driver_ && driver_.has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM));
}

void Device::get_peer_properties(const Device& peer, ze_device_p2p_properties_t& properties) const {
  clear(properties);
  if (!reaches(peer)) return;
  properties.flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS;
  if (driver_.has_svm(CL_DEVICE_SVM_ATOMICS))
    properties.flags |= ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS;
}

void Device::can_access_peer(const Device& peer, ze_bool_t& answer) const {
  answer = reaches(peer) ? 1 : 0;
}

void Device::get_status() const { driver_.check_not_lost(); }

void Device::get_timestamps(std::uint64_t& host, std::uint64_t& device) const {
  const Clock::time_point now = Clock::now();
  host = host_timestamp(now);
  device = timer().ticks_at(now);
}

}  // namespace stoker::ze
