#pragma once

#include <cstddef>

namespace stoker {

namespace runtime {
class MemoryPool;
}  // namespace runtime

#pragma GCC visibility push(default)

struct PoolStatistics {
  std::size_t used_bytes = 0;    ///< In live buffers.
  std::size_t cached_bytes = 0;  ///< Released, and kept for reuse.
  std::size_t peak_bytes = 0;    ///< The most that used and cached bytes have added up to.
  std::size_t hits = 0;          ///< Allocations served from the cache.
  std::size_t misses = 0;        ///< Allocations served by the driver.
};

/// One kind of memory on one device. Released buffers are kept for reuse, up to a quarter of the
/// device's memory. When memory runs out, the pool empties itself and tries again. This is a
/// handle, for any thread, to a pool that lasts as long as the process.
class Pool {
 public:
  PoolStatistics statistics() const;

  /// Limits used plus cached bytes. An allocation that would pass it fails as out of memory.
  /// SIZE_MAX, the default, lifts the limit.
  void set_cap(std::size_t bytes) const;
  std::size_t cap() const;

  /// Returns cached memory to the driver until at most `keep` bytes remain, waiting for the work
  /// that still uses it.
  void trim(std::size_t keep = 0) const;

 private:
  friend class Device;
  explicit Pool(runtime::MemoryPool& pool) : pool_(&pool) {}

  runtime::MemoryPool* pool_;
};

}  // namespace stoker

#pragma GCC visibility pop
