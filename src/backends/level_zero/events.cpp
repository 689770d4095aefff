#include "backends/level_zero/events.hpp"

#include "support/error.hpp"

namespace stoker::level_zero {
namespace {

constexpr std::uint32_t events_per_block = 256;

}  // namespace

EventPool::~EventPool() {
  for (const Block& block : blocks_) api().zeMemFree(context_, block.ticks);
}

EventPool::Slot EventPool::make_slot() {
  if (made_ == blocks_.size() * events_per_block) {
    auto pool = described<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    pool.flags = flags_ | ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    pool.count = events_per_block;
    Block block{
        create<EventPoolHandle>("event", api().zeEventPoolCreate, context_, &pool, 0, nullptr)};
    const auto host = described<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    check(api().zeMemAllocHost(context_, &host, events_per_block * sizeof(std::uint64_t),
                               alignof(std::uint64_t), &block.ticks),
          "event");
    blocks_.push_back(std::move(block));
  }
  auto event = described<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  event.index = made_ % events_per_block;
  event.signal = event.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  Slot slot{create<EventHandle>("event", api().zeEventCreate, blocks_.back().pool.get(), &event),
            static_cast<std::uint64_t*>(blocks_.back().ticks) + event.index};
  ++made_;
  return slot;
}

PooledEvent EventPool::take() {
  std::unique_ptr<Slot> slot;
  if (const std::lock_guard lock(mutex_); idle_.empty()) {
    slot = std::make_unique<Slot>(make_slot());
  } else {
    check(api().zeEventHostReset(idle_.back().event.get()), "event");
    slot = std::make_unique<Slot>(std::move(idle_.back()));
    idle_.pop_back();
  }
  return {slot.release(), [this](Slot* returned) {
            const std::unique_ptr<Slot> owner(returned);
            if (!drivers_usable()) return;
            const std::lock_guard lock(mutex_);
            ignoring_errors([&] { idle_.push_back(std::move(*returned)); });
          }};
}

}  // namespace stoker::level_zero
