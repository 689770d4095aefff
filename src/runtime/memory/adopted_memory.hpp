#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "runtime/memory/allocation.hpp"
#include "stoker/buffer.hpp"

namespace stoker::runtime {

/// The callers' memory on one device. Ranges may overlap each other and the pools' blocks.
class AdoptedMemory {
 public:
  explicit AdoptedMemory(DeviceState& device) : device_(device) {}

  /// The buffer shares its history with all that it overlaps, even if that has no handle left.
  Buffer adopt(std::unique_ptr<backend::Memory> memory, std::size_t size,
               std::function<void()> on_release, Protection protection);

  /// From `address` to the end of a live range that holds it, or a null handle.
  Buffer find(const void* address);

 private:
  /// Calls `visit` for the ranges that overlap this one, until it returns true. It needs the lock.
  template <class Visit>
  void for_each_overlap(std::uintptr_t start, std::size_t length, Visit visit);
  void forget(Allocation* block);

  DeviceState& device_;
  std::mutex mutex_;
  std::set<std::pair<std::uintptr_t, Allocation*>> by_key_;
  std::size_t longest_ = 0;
};

}  // namespace stoker::runtime
