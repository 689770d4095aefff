#include "backends/cuda/memory.hpp"

#include "support/numbers.hpp"

namespace stoker::cuda {
namespace {

enum class Origin { caller, pinned, device };

class Memory final : public backend::Memory {
 public:
  Memory(const Context& context, void* address, MemoryKind kind, Origin origin)
      : backend::Memory({.address = address}, kind), context_(context), origin_(origin) {}

  ~Memory() override {
    if (origin_ == Origin::caller) return;
    release_in(context_, [&] {
      if (origin_ == Origin::pinned) {
        api().cuMemFreeHost(address(0));
      } else {
        api().cuMemFree(device_pointer(address(0)));
      }
    });
  }

  void advise(std::size_t offset, std::size_t size, Advice advice) override {
    if (attribute(context_.device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) == 0) return;
    const CurrentContext current(context_);
    const auto tell = [&](CUmem_advise what, CUdevice where) {
      check(api().cuMemAdvise(device_pointer(address(offset)), size, what, where), "advise");
    };
    switch (advice) {
      case Advice::normal:
        tell(CU_MEM_ADVISE_UNSET_READ_MOSTLY, context_.device);
        tell(CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, context_.device);
        break;
      case Advice::read_mostly: tell(CU_MEM_ADVISE_SET_READ_MOSTLY, context_.device); break;
      case Advice::prefer_device:
        tell(CU_MEM_ADVISE_SET_PREFERRED_LOCATION, context_.device);
        break;
      case Advice::prefer_host: tell(CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU); break;
    }
  }

 private:
  const Context& context_;
  Origin origin_;
};

std::unique_ptr<Memory> allocate_pinned(const Context& context, std::size_t size, MemoryKind kind,
                                        unsigned flags) {
  void* address = nullptr;
  check(api().cuMemHostAlloc(&address, size,
                             CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | flags),
        "allocate");
  return std::make_unique<Memory>(context, address, kind, Origin::pinned);
}

MemoryKind kind_at(const void* address) {
  const auto read = [&](CUpointer_attribute name) {
    unsigned value = 0;
    return answered(api().cuPointerGetAttribute(&value, name, device_pointer(address))) ? value : 0;
  };
  if (read(CU_POINTER_ATTRIBUTE_IS_MANAGED) != 0) return MemoryKind::shared;
  const bool on_device = read(CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_DEVICE;
  return on_device ? MemoryKind::device : MemoryKind::host;
}

}  // namespace

std::unique_ptr<backend::Memory> allocate_memory(const Context& context, std::size_t size,
                                                 const AllocationOptions& options) {
  const CurrentContext current(context);
  const RelaxedCapture relaxed;
  // Without concurrent access, as under WSL, the host faults on managed memory while any kernel
  // runs.
  const bool pinned =
      options.kind == MemoryKind::host ||
      (options.kind == MemoryKind::shared &&
       attribute(context.device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) == 0);
  if (pinned) {
    if (options.uncached) {
      // Kernels may need another address for this memory, and a buffer has only one.
      auto memory = allocate_pinned(context, size, options.kind, CU_MEMHOSTALLOC_WRITECOMBINED);
      if (is_reachable(context, memory->address(0))) return memory;
    }
    return allocate_pinned(context, size, options.kind, 0);
  }
  CUdeviceptr pointer = 0;
  check(options.kind == MemoryKind::device
            ? api().cuMemAlloc(&pointer, size)
            : api().cuMemAllocManaged(&pointer, size, CU_MEM_ATTACH_GLOBAL),
        "allocate");
  return std::make_unique<Memory>(context, reinterpret_cast<void*>(pointer), options.kind,
                                  Origin::device);
}

std::unique_ptr<backend::Memory> wrap_memory(const Context& context, void* address,
                                             std::size_t size) {
  const std::size_t last = size == 0 ? 0 : size - 1;
  if (address == nullptr || !is_reachable(context, address) ||
      !is_reachable(context, static_cast<std::byte*>(address) + last)) {
    bad_input("adopt_memory: {} cannot reach {} bytes at {}; pass memory that CUDA allocated",
              context.properties.name, size, address);
  }
  const CurrentContext current(context);
  return std::make_unique<Memory>(context, address, kind_at(address), Origin::caller);
}

bool is_reachable(const Context& context, const void* address) {
  const CurrentContext current(context);
  CUdeviceptr seen = 0;
  const CUresult status = api().cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                                      device_pointer(address));
  if (answered(status)) return seen == device_pointer(address);
  // The query also fails for the memory of a GPU that is no peer.
  return attribute(context.device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0 &&
         kind_at(address) != MemoryKind::device;
}

}  // namespace stoker::cuda
