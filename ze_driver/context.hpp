#pragma once

#include "driver.hpp"

struct _ze_context_handle_t {};

namespace stoker::ze {

/// Contexts of one driver are not isolated from each other, which the specification allows.
class Context : public _ze_context_handle_t {
 public:
  explicit Context(Driver& driver) : driver_(driver) {}

  static void create(Driver& driver, const ze_context_desc_t& desc, ze_context_handle_t& context);
  static void create_for(Driver& driver, const ze_context_desc_t& desc, std::uint32_t count,
                         ze_device_handle_t* devices, ze_context_handle_t& context);

  Driver& driver() const { return driver_; }
  /// Refuses a device of another driver.
  void check_has(const Device& device) const;

  void get_status() const { driver_.check_not_lost(); }
  void system_barrier(const Device& device) const;

  void allocate_device(const ze_device_mem_alloc_desc_t& desc, std::size_t size,
                       std::size_t alignment, Device& device, void*& pointer) const;
  void allocate_host(const ze_host_mem_alloc_desc_t& desc, std::size_t size, std::size_t alignment,
                     void*& pointer) const;
  void allocate_shared(const ze_device_mem_alloc_desc_t& device_desc,
                       const ze_host_mem_alloc_desc_t& host_desc, std::size_t size,
                       std::size_t alignment, Device* device, void*& pointer) const;
  void free(void* pointer) const;
  void get_allocation_properties(const void* pointer, ze_memory_allocation_properties_t& properties,
                                 ze_device_handle_t* device) const;
  void get_address_range(const void* pointer, void** start, std::size_t* size) const;
  void make_resident(const Device& device, void* pointer, std::size_t size) const;
  void evict(const Device& device, void* pointer, std::size_t size) const;

 private:
  void* allocate(ze_memory_type_t type, Device* device, std::size_t size, std::size_t alignment,
                 bool relaxed) const;
  void set_resident(const void* pointer, bool resident) const;

  Driver& driver_;
};

}  // namespace stoker::ze
