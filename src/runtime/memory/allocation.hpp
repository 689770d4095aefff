#pragma once

#include <memory>

#include "backends/backend.hpp"
#include "runtime/access.hpp"
#include "runtime/queues/history.hpp"
#include "support/numbers.hpp"

namespace stoker::runtime {

/// One block of a driver's memory. Its history stays with it in the pool, so the next owner's work
/// is ordered after the last one's.
struct Allocation {
  /// Where it is in an index: at its address, or a plain `cl_mem` at its outermost handle.
  std::uintptr_t key() const {
    const void* const address = memory->native().address;
    return address_of(address != nullptr ? address : memory->position().handle);
  }
  std::size_t key_length() const { return memory->native().address != nullptr ? size : 1; }

  DeviceState* device = nullptr;
  std::unique_ptr<backend::Memory> memory;
  std::size_t size = 0;
  /// Where the buffer that its present owner asked for ends; the rest is rounding.
  std::size_t requested_end = 0;
  AllocationOptions options;
  Protection protection = Protection::read_write;
  /// Adopted from a library on the host.
  bool has_host_owner = false;
  History history;
  /// When it last went back to the pool, in the pool's count.
  std::uint64_t released_at = 0;
};

/// Waits for the block's work, and throws the errors that it raised.
void wait_until_idle(Allocation& block);

/// From a key within the block to its end; a null handle if the block has no owner.
inline Buffer buffer_from(const Allocation& block, std::uintptr_t key) {
  const std::size_t offset = key - block.key();
  return Access::buffer(std::static_pointer_cast<Allocation>(block.history.subject.lock()), offset,
                        block.size - offset);
}

}  // namespace stoker::runtime
