#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "device.hpp"

namespace stoker::ze {

std::size_t page_size();

class Allocation {
 public:
  /// `device` is null for host memory, and may be for shared memory.
  Allocation(Driver& driver, Device* device, ze_memory_type_t type, std::size_t size,
             std::size_t alignment);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  std::byte* start() const { return start_; }
  std::size_t size() const { return size_; }
  ze_memory_type_t type() const { return type_; }
  Device* device() const { return device_; }
  std::uint64_t id() const { return id_; }
  bool is_svm_of(const Driver& driver) const {
    return source_ == Source::svm && &driver_ == &driver;
  }

  /// Kernels may reach a resident allocation without being given it.
  bool is_resident() const { return resident_; }
  void set_resident(bool resident) { resident_ = resident; }

  /// In strict mode, device memory faults except between these calls, which nest.
  void open();
  void close();

 private:
  enum class Source { pages, svm };

  void* reserve() const;
  void protect(int access) const;

  Driver& driver_;
  Device* device_;
  ze_memory_type_t type_;
  Source source_;
  std::uint64_t id_;
  std::size_t size_;
  std::size_t block_size_;  // With room to align the start.
  void* block_;
  std::byte* start_;
  bool guarded_;
  std::atomic<bool> resident_{false};
  std::mutex mutex_;
  std::size_t openings_ = 0;
};

// The table of allocations. There is one for the process, as there is one address space.

void add_allocation(std::shared_ptr<Allocation> allocation);
/// False if no allocation starts there.
bool remove_allocation(const void* start);
/// The one that holds this address, or null.
std::shared_ptr<Allocation> find_allocation(const void* address);
std::vector<std::shared_ptr<Allocation>> all_allocations();

}  // namespace stoker::ze
