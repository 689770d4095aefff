#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/memory/allocation.hpp"
#include "stoker/buffer.hpp"
#include "stoker/pool.hpp"

namespace stoker::runtime {

/// One kind of memory on one device. No driver allocates or frees under its lock.
class MemoryPool {
 public:
  explicit MemoryPool(DeviceState& device) : device_(device) {}

  /// Memory that is idle, or busy only on `timeline` if that is not null.
  Buffer allocate(std::size_t size, const AllocationOptions& options, const Timeline* timeline);

  /// From an Allocation::key within a live block to its end, or a null handle.
  Buffer find(std::uintptr_t key);

  PoolStatistics statistics();
  std::size_t cap();
  void set_cap(std::size_t bytes);
  void trim(std::size_t keep);

 private:
  using Block = std::unique_ptr<Allocation>;

  std::size_t block_size(std::size_t size, const AllocationOptions& options) const;
  std::shared_ptr<Allocation> reuse(std::size_t size, const AllocationOptions& options,
                                    const Timeline* timeline);
  std::shared_ptr<Allocation> create(std::size_t size, const AllocationOptions& options);
  std::shared_ptr<Allocation> try_create(std::size_t size, const AllocationOptions& options);
  void release(Block block);
  void shrink();
  void evict(std::size_t keep, bool wait);

  // These need the lock.
  std::shared_ptr<Allocation> hand_out(Block block);
  std::size_t cache_limit() const;

  DeviceState& device_;
  std::mutex mutex_;
  std::multimap<std::size_t, Block> cached_;  // By size, and the latest first within one.
  std::map<std::uintptr_t, Allocation*> by_key_;
  PoolStatistics statistics_;
  std::size_t cap_ = SIZE_MAX;
  std::uint64_t releases_ = 0;
  std::size_t leaving_ = 0;  // Blocks that count as cached while a thread frees them.
  bool shrink_is_due_ = false;
};

}  // namespace stoker::runtime
