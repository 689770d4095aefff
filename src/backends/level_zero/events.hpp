#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "backends/level_zero/api.hpp"

namespace stoker::level_zero {

/// Events of one kind for all the devices of a context. Making one is slow, so they are reused.
class EventPool {
 public:
  struct Slot {
    EventHandle event;
    /// Host memory that a command can write a timestamp to.
    std::uint64_t* ticks = nullptr;
  };

  EventPool(ze_context_handle_t context, ze_event_pool_flags_t flags)
      : context_(context), flags_(flags) {}
  EventPool(const EventPool&) = delete;
  EventPool& operator=(const EventPool&) = delete;
  ~EventPool();

  /// An event that is not signalled. Its owners must keep it until no command refers to it.
  std::shared_ptr<Slot> take();

 private:
  struct Block {
    EventPoolHandle pool;
    void* ticks = nullptr;
  };

  Slot make_slot();

  ze_context_handle_t context_;
  ze_event_pool_flags_t flags_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
  std::size_t made_ = 0;
  std::vector<Slot> idle_;
};

using PooledEvent = std::shared_ptr<EventPool::Slot>;

}  // namespace stoker::level_zero
