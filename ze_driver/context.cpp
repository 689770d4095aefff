#include "context.hpp"

#include <bit>

#include "memory.hpp"
#include "support/numbers.hpp"

namespace stoker::ze {
namespace {

constexpr std::size_t max_alignment = gib;
constexpr std::size_t address_space_size = std::size_t{1} << 56;

// Whether the descriptor lifts the size limit. Memory from or for other processes is refused.
bool relaxes_limits(const void* next) {
  for (const ze_structure_type_t type : {ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
                                         ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD}) {
    if (find_extension<const ze_base_desc_t>(next, type) == nullptr) continue;
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "this driver has no external memory");
  }
  const auto* limits = find_extension<const ze_relaxed_allocation_limits_exp_desc_t>(
      next, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  return limits != nullptr && (limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE) != 0;
}

[[noreturn]] void refuse_pointer(const void* pointer, std::string_view fault) {
  if (pointer == nullptr) refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "the pointer is null");
  refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "{} {}", pointer, fault);
}

}  // namespace

void Context::create(Driver& driver, const ze_context_desc_t& /*desc*/,
                     ze_context_handle_t& context) {
  context = new Context(driver);
}

void Context::create_for(Driver& driver, const ze_context_desc_t& desc, std::uint32_t count,
                         ze_device_handle_t* devices, ze_context_handle_t& context) {
  for (ze_device_handle_t device : array_of(devices, count)) {
    Context(driver).check_has(object_of<Device>(device));
  }
  create(driver, desc, context);
}

void Context::check_has(const Device& device) const {
  if (&device.driver() == &driver_) return;
  refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the device and the context are of different drivers");
}

// Memory is coherent once a command has ended, so there is nothing to flush.
void Context::system_barrier(const Device& device) const { check_has(device); }

void* Context::allocate(ze_memory_type_t type, Device* device, std::size_t size,
                        std::size_t alignment, bool relaxed) const {
  if (device != nullptr) check_has(*device);
  std::size_t limit = device != nullptr ? device->max_allocation() : driver_.max_allocation();
  if (relaxed) limit = address_space_size;
  if (size == 0 || size > limit) {
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "cannot allocate {} bytes; sizes run from 1 to {}",
           size, limit);
  }
  // Like Intel's driver, this leaves it to the validation layer to insist on a power of two.
  if (alignment > (std::has_single_bit(alignment) ? max_alignment : page_size())) {
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "the alignment {} is no power of two up to {}",
           alignment, max_alignment);
  }
  auto allocation = std::make_shared<Allocation>(driver_, device, type, size, alignment);
  void* start = allocation->start();
  add_allocation(std::move(allocation));
  return start;
}

void Context::allocate_device(const ze_device_mem_alloc_desc_t& desc, std::size_t size,
                              std::size_t alignment, Device& device, void*& pointer) const {
  pointer = allocate(ZE_MEMORY_TYPE_DEVICE, &device, size, alignment, relaxes_limits(desc.pNext));
}

void Context::allocate_host(const ze_host_mem_alloc_desc_t& desc, std::size_t size,
                            std::size_t alignment, void*& pointer) const {
  pointer = allocate(ZE_MEMORY_TYPE_HOST, nullptr, size, alignment, relaxes_limits(desc.pNext));
}

void Context::allocate_shared(const ze_device_mem_alloc_desc_t& device_desc,
                              const ze_host_mem_alloc_desc_t& host_desc, std::size_t size,
                              std::size_t alignment, Device* device, void*& pointer) const {
  const bool relaxed = relaxes_limits(device_desc.pNext) || relaxes_limits(host_desc.pNext);
  pointer = allocate(ZE_MEMORY_TYPE_SHARED, device, size, alignment, relaxed);
}

void Context::free(void* pointer) const {
  if (!remove_allocation(pointer)) refuse_pointer(pointer, "is not the start of an allocation");
}

void Context::get_allocation_properties(const void* pointer,
                                        ze_memory_allocation_properties_t& properties,
                                        ze_device_handle_t* device) const {
  clear(properties);
  const auto allocation = find_allocation(pointer);
  if (device != nullptr) *device = allocation ? allocation->device() : nullptr;
  if (!allocation) return;
  properties.type = allocation->type();
  properties.id = allocation->id();
  properties.pageSize = page_size();
}

void Context::get_address_range(const void* pointer, void** start, std::size_t* size) const {
  const auto allocation = find_allocation(pointer);
  if (!allocation) refuse_pointer(pointer, "is in no allocation");
  if (start != nullptr) *start = allocation->start();
  if (size != nullptr) *size = allocation->size();
}

void Context::set_resident(const void* pointer, bool resident) const {
  if (const auto allocation = find_allocation(pointer)) return allocation->set_resident(resident);
  if (pointer != nullptr && driver_.has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) return;
  refuse_pointer(pointer, "is in no allocation");
}

void Context::make_resident(const Device& /*device*/, void* pointer, std::size_t /*size*/) const {
  set_resident(pointer, true);
}

void Context::evict(const Device& /*device*/, void* pointer, std::size_t /*size*/) const {
  set_resident(pointer, false);
}

}  // namespace stoker::ze
