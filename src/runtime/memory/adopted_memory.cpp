#include "runtime/memory/adopted_memory.hpp"

#include <algorithm>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"

namespace stoker::runtime {

template <class Visit>
void AdoptedMemory::for_each_overlap(std::uintptr_t start, std::size_t length, Visit visit) {
  for (auto entry = by_key_.lower_bound({start + length, nullptr}); entry != by_key_.begin();) {
    const auto& [key, block] = *--entry;
    if (key + longest_ <= start) return;
    if (key + block->key_length() > start && visit(*block)) return;
  }
}

Buffer AdoptedMemory::adopt(std::unique_ptr<backend::Memory> memory, std::size_t size,
                            std::function<void()> on_release, Protection protection) {
  auto block = std::make_unique<Allocation>();
  block->device = &device_;
  block->memory = std::move(memory);
  block->protection = protection;
  block->size = block->requested_end = size;
  if (const Buffer pooled = device_.find_pooled(block->key())) {
    block->history.join(Access::shared(pooled)->history);
  }
  std::shared_ptr<Allocation> shared(
      block.release(), [this, on_release = std::move(on_release)](Allocation* orphan) mutable {
        const auto release = [this, orphan, notify = std::move(on_release)] {
          forget(orphan);
          if (notify) notify();
        };
        release_when_idle(orphan->history, release, TaskOwner::user);
      });
  shared->history.subject = shared;

  const std::lock_guard lock(mutex_);
  for_each_overlap(shared->key(), shared->key_length(), [&](Allocation& other) {
    shared->history.join(other.history);
    // One that covers this range has already been joined with all the others.
    return other.key() <= shared->key() &&
           other.key() + other.key_length() >= shared->key() + shared->key_length();
  });
  by_key_.emplace(shared->key(), shared.get());
  longest_ = std::max(longest_, shared->key_length());
  return Access::buffer(std::move(shared), 0, size);
}

void AdoptedMemory::forget(Allocation* block) {
  const std::unique_ptr<Allocation> owner(block);
  const std::lock_guard lock(mutex_);
  by_key_.erase({block->key(), block});
  if (by_key_.empty()) longest_ = 0;
}

Buffer AdoptedMemory::find(const void* address) {
  Buffer found;
  const std::lock_guard lock(mutex_);
  for_each_overlap(address_of(address), 1, [&](Allocation& block) {
    found = buffer_from(block, address_of(address));
    return static_cast<bool>(found);
  });
  return found;
}

}  // namespace stoker::runtime
