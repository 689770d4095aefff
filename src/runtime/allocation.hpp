#pragma once

#include <functional>
#include <memory>

#include "backends/backend.hpp"
#include "runtime/history.hpp"

namespace stoker::runtime {

/// One block of a driver's memory. Its history stays with it in the pool, so the next owner's work
/// is ordered after the last one's.
struct Allocation {
  DeviceState* device = nullptr;
  std::unique_ptr<backend::Memory> memory;
  std::size_t size = 0;
  /// Where the buffer that its present owner asked for ends; the rest is rounding.
  std::size_t requested_end = 0;
  AllocationOptions options;
  History history;
  /// When it last went back to the pool, in the pool's count.
  std::uint64_t released_at = 0;
};

}  // namespace stoker::runtime
