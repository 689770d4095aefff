#include "backends/level_zero/memory.hpp"

#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::level_zero {
namespace {

std::vector<ze_memory_advice_t> advice_for(Advice advice) {
  switch (advice) {
    case Advice::read_mostly: return {ZE_MEMORY_ADVICE_SET_READ_MOSTLY};
    case Advice::prefer_device: return {ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION};
    case Advice::prefer_host: return {ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION};
    case Advice::normal: break;
  }
  return {ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY, ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION};
}

class Memory final : public backend::Memory {
 public:
  Memory(const OpenDevice& device, void* address, MemoryKind kind, bool owned)
      : backend::Memory({.address = address}, kind), device_(device), owned_(owned) {}

  ~Memory() override {
    if (owned_ && drivers_usable()) api().zeMemFree(device_.context.handle, address(0));
  }

  // Advice is a command, and too rare to keep a list for.
  void advise(std::size_t offset, std::size_t size, Advice advice) override {
    const ListHandle list = create_immediate_list(device_, device_.hardware.compute_group,
                                                  ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    for (const ze_memory_advice_t what : advice_for(advice)) {
      check(api().zeCommandListAppendMemAdvise(list.get(), device_.hardware.device, address(offset),
                                               size, what),
            "advise");
    }
  }

 private:
  OpenDevice device_;
  bool owned_;
};

}  // namespace

std::unique_ptr<backend::Memory> allocate_memory(const OpenDevice& device, std::size_t size,
                                                 const AllocationOptions& options) {
  auto on_device = described<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  auto on_host = described<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  if (options.uncached) {
    on_device.flags = ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_UNCACHED;
    on_host.flags = ZE_HOST_MEM_ALLOC_FLAG_BIAS_UNCACHED;
  }
  auto relaxed = described<ze_relaxed_allocation_limits_exp_desc_t>(
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  relaxed.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
  if (size > device.hardware.ordinary_allocation_limit) on_device.pNext = on_host.pNext = &relaxed;

  ze_context_handle_t context = device.context.handle;
  const std::size_t alignment = device.hardware.properties.alignment;
  void* address = nullptr;
  switch (options.kind) {
    case MemoryKind::device:
      check(api().zeMemAllocDevice(context, &on_device, size, alignment, device.hardware.device,
                                   &address),
            "allocate");
      break;
    case MemoryKind::host:
      check(api().zeMemAllocHost(context, &on_host, size, alignment, &address), "allocate");
      break;
    case MemoryKind::shared:
      check(api().zeMemAllocShared(context, &on_device, &on_host, size, alignment,
                                   device.hardware.device, &address),
            "allocate");
      break;
  }
  return std::make_unique<Memory>(device, address, options.kind, true);
}

std::unique_ptr<backend::Memory> wrap_memory(const OpenDevice& device, void* address,
                                             std::size_t size) {
  const std::optional<MemoryKind> kind = kind_at(device, address);
  if (!kind) {
    bad_input(
        "adopt_memory: {} was not allocated in this context, or is on a device out of reach; use "
        "adopt_context first",
        address);
  }
  void* start = nullptr;
  std::size_t whole = 0;
  check(api().zeMemGetAddressRange(device.context.handle, address, &start, &whole), "adopt_memory");
  const std::size_t rest = whole - (address_of(address) - address_of(start));
  if (size > rest) bad_input("adopt_memory: the allocation has {} bytes left, not {}", rest, size);
  return std::make_unique<Memory>(device, address, *kind, false);
}

std::optional<MemoryKind> kind_at(const OpenDevice& device, const void* address) {
  auto found =
      described<ze_memory_allocation_properties_t>(ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
  ze_device_handle_t owner = nullptr;
  if (address == nullptr ||
      !answered(api().zeMemGetAllocProperties(device.context.handle, address, &found, &owner))) {
    return std::nullopt;
  }
  // The devices of one driver share a context, but not always their memory.
  const bool has_owner = found.type == ZE_MEMORY_TYPE_DEVICE && owner != nullptr;
  if (has_owner && !device.hardware.reaches(owner)) return std::nullopt;
  switch (found.type) {
    case ZE_MEMORY_TYPE_DEVICE: return MemoryKind::device;
    case ZE_MEMORY_TYPE_HOST: return MemoryKind::host;
    case ZE_MEMORY_TYPE_SHARED: return MemoryKind::shared;
    default: return std::nullopt;
  }
}

}  // namespace stoker::level_zero
