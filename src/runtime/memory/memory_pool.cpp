#include "runtime/memory/memory_pool.hpp"

#include <algorithm>
#include <bit>
#include <thread>
#include <utility>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/trace/trace.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace stoker::runtime {
namespace {

bool is_same_flavour(const AllocationOptions& a, const AllocationOptions& b) {
  return a.uncached == b.uncached && a.addressable == b.addressable;
}

// Returns false for work that is held back, which may never start.
bool wait_for_work(Allocation& block) {
  const Markers markers = block.history.pending();
  if (!std::ranges::all_of(markers, &Marker::is_issued)) return false;
  for (const auto& marker : markers) ignoring_errors([&] { marker->wait(); });
  return true;
}

}  // namespace

Buffer MemoryPool::allocate(std::size_t size, const AllocationOptions& options,
                            const Timeline* timeline) {
  check_drivers_usable();
  const std::size_t needed = block_size(size, options);
  // The host may be using host or shared memory through a mapping, which a command would undo.
  if (options.kind != MemoryKind::device) timeline = nullptr;
  std::shared_ptr<Allocation> block = reuse(needed, options, timeline);
  if (!block) block = create(needed, options);

  std::size_t offset = 0;
  if (options.alignment > device_.properties().alignment) {
    const std::uintptr_t start = address_of(block->memory->address(0));
    if (start == 0) {
      fail(ErrorCode::unsupported,
           "allocate: {} aligns buffers with no address to {} bytes, not {}; set `addressable`",
           device_.id(), device_.properties().alignment, options.alignment);
    }
    offset = round_up(start, options.alignment) - start;
  }
  block->requested_end = offset + size;
  return Access::buffer(std::move(block), offset, size);
}

std::size_t MemoryPool::block_size(std::size_t size, const AllocationOptions& options) const {
  const DeviceProperties& properties = device_.properties();
  if (options.alignment != 0 && !std::has_single_bit(options.alignment)) {
    bad_input("allocate: the alignment {} is not a power of two", options.alignment);
  }
  const std::size_t padding = options.alignment > properties.alignment ? options.alignment : 0;
  if (!fits_within(padding, size, properties.max_allocation)) {
    fail(ErrorCode::out_of_memory, "allocate: {} is more than the largest allocation on {}, {}",
         format_bytes(std::max(size, padding)), device_.id(),
         format_bytes(properties.max_allocation));
  }
  // Coarse sizes let a block serve requests that differ a little.
  const std::size_t step = size < mib ? 512 : 64 * kib;
  return std::min(round_up(std::max<std::size_t>(size + padding, 1), step),
                  properties.max_allocation);
}

std::shared_ptr<Allocation> MemoryPool::reuse(std::size_t size, const AllocationOptions& options,
                                              const Timeline* timeline) {
  const std::lock_guard lock(mutex_);
  const auto first = cached_.lower_bound(size);
  const std::size_t largest = size + size / 4;
  const auto take = [&](auto entry) {
    Block block = std::move(cached_.extract(entry).mapped());
    statistics_.cached_bytes -= block->size;
    statistics_.used_bytes += block->size;
    ++statistics_.hits;
    return hand_out(std::move(block));
  };

  // Memory that another queue is using would tie this one to it, so it is passed over.
  auto entry = first;
  for (; entry != cached_.end() && entry->first <= largest; ++entry) {
    Allocation& block = *entry->second;
    if (is_same_flavour(block.options, options) && block.history.is_known_idle(timeline)) {
      return take(entry);
    }
  }
  // Asking the driver costs more, so only the few oldest are tried.
  for (int tries = 0; entry != first && tries < 4;) {
    Allocation& block = *(--entry)->second;
    if (!is_same_flavour(block.options, options)) continue;
    if (block.history.poll_idle(timeline)) return take(entry);
    ++tries;
  }
  return nullptr;
}

std::shared_ptr<Allocation> MemoryPool::create(std::size_t size, const AllocationOptions& options) {
  // Memory that is released while it is busy stays in the cache, over its limit if need be. Waiting
  // for it here is what bounds a producer that allocates and never waits.
  if (std::unique_lock lock(mutex_); statistics_.cached_bytes > cache_limit()) {
    const std::size_t keep = cache_limit();
    lock.unlock();
    evict(keep, true);
  }
  // Other threads may refill the cache as it is emptied, so one more try is not enough.
  constexpr int most_tries = 1000;
  for (int tries = 0; tries < most_tries;) {
    if (auto block = try_create(size, options)) return block;
    std::unique_lock lock(mutex_);
    const bool others_are_freeing = leaving_ > 0;
    const bool has_cache = statistics_.cached_bytes > 0;
    lock.unlock();
    if (others_are_freeing) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      continue;
    }
    if (tries++ > 0 && !has_cache) break;
    // Where the device works in host memory, the kinds compete, so all are emptied.
    device_.trim_pools();
  }
  const std::size_t limit = cap();
  fail(ErrorCode::out_of_memory, "allocate: no room for {} on {}, where live buffers hold {}{}",
       format_bytes(size), device_.id(), format_bytes(statistics().used_bytes),
       limit == SIZE_MAX ? "" : " and the pool's cap is " + format_bytes(limit));
}

std::shared_ptr<Allocation> MemoryPool::try_create(std::size_t size,
                                                   const AllocationOptions& options) {
  std::unique_lock lock(mutex_);
  // Some drivers promise more than the device has, and fail on first use.
  const std::size_t limit =
      options.kind == MemoryKind::device ? std::min(cap_, device_.properties().total_memory) : cap_;
  if (!fits_within(statistics_.used_bytes + statistics_.cached_bytes, size, limit)) return nullptr;
  auto block = std::make_unique<Allocation>();
  block->device = &device_;
  block->size = size;
  block->options = options;
  statistics_.used_bytes += size;
  lock.unlock();
  try {
    const HostSpan span("call", "allocate");
    block->memory = device_.backend().allocate(size, options);
  } catch (const std::exception& failure) {
    lock.lock();
    statistics_.used_bytes -= size;
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (error != nullptr && error->code() == ErrorCode::out_of_memory) return nullptr;
    throw;
  }
  lock.lock();
  ++statistics_.misses;
  statistics_.peak_bytes =
      std::max(statistics_.peak_bytes, statistics_.used_bytes + statistics_.cached_bytes);
  by_key_[block->key()] = block.get();
  return hand_out(std::move(block));
}

std::shared_ptr<Allocation> MemoryPool::hand_out(Block block) {
  std::shared_ptr<Allocation> shared(block.release(), [this](Allocation* returned) {
    if (!is_forked_child()) ignoring_errors([&] { release(Block(returned)); });
  });
  shared->history.subject = shared;
  shared->history.awaits_list.store(false, std::memory_order_relaxed);
  return shared;
}

void MemoryPool::release(Block block) {
  std::unique_lock lock(mutex_);
  const std::size_t size = block->size;
  block->released_at = ++releases_;
  cached_.emplace_hint(cached_.lower_bound(size), size, std::move(block));
  statistics_.used_bytes -= size;
  statistics_.cached_bytes += size;
  if (statistics_.cached_bytes <= cache_limit() || !drivers_usable()) return;
  lock.unlock();
  shrink();
}

std::size_t MemoryPool::cache_limit() const {
  const std::size_t under_cap = cap_ - std::min(cap_, statistics_.used_bytes);
  return std::min(device_.properties().total_memory / 4, under_cap);
}

// Frees what is over the limit, now or when its work is done.
void MemoryPool::shrink() {
  std::unique_lock lock(mutex_);
  const std::size_t keep = cache_limit();
  lock.unlock();
  evict(keep, false);
  lock.lock();
  if (statistics_.cached_bytes <= keep || cached_.empty() || leaving_ > 0 || shrink_is_due_) return;
  const auto oldest = std::ranges::min_element(
      cached_, {}, [](const auto& entry) { return entry.second->released_at; });
  run_after(oldest->second->history.pending(), [this] {
    if (const std::lock_guard task_lock(mutex_); !std::exchange(shrink_is_due_, false)) return;
    shrink();
  });
  shrink_is_due_ = true;
}

// Frees the oldest blocks first. Those that are still busy stay.
void MemoryPool::evict(std::size_t keep, bool wait) {
  std::vector<Block> victims;
  std::unique_lock lock(mutex_);
  std::vector<decltype(cached_)::iterator> entries;
  for (auto entry = cached_.begin(); entry != cached_.end(); ++entry) entries.push_back(entry);
  std::ranges::sort(entries, {}, [](auto entry) { return entry->second->released_at; });
  std::size_t left = statistics_.cached_bytes;
  for (auto entry = entries.begin(); entry != entries.end() && left > keep; ++entry) {
    if (!wait && !(*entry)->second->history.poll_idle()) break;
    left -= (*entry)->first;
    victims.push_back(std::move(cached_.extract(*entry).mapped()));
    ++leaving_;
  }
  lock.unlock();

  for (Block& block : victims) {
    const std::size_t size = block->size;
    const bool idle = !wait || wait_for_work(*block);
    if (idle) {
      lock.lock();
      by_key_.erase(block->key());
      lock.unlock();
      block.reset();
    }
    const std::lock_guard relock(mutex_);
    --leaving_;
    if (idle) {
      statistics_.cached_bytes -= size;
    } else {
      cached_.emplace(size, std::move(block));
    }
  }
}

Buffer MemoryPool::find(std::uintptr_t key) {
  const std::lock_guard lock(mutex_);
  auto entry = by_key_.upper_bound(key);
  if (entry == by_key_.begin()) return {};
  const Allocation& block = *(--entry)->second;
  return key - block.key() < block.key_length() ? buffer_from(block, key) : Buffer{};
}

PoolStatistics MemoryPool::statistics() {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

std::size_t MemoryPool::cap() {
  const std::lock_guard lock(mutex_);
  return cap_;
}

void MemoryPool::set_cap(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  cap_ = bytes;
  const std::size_t keep = bytes - std::min(bytes, statistics_.used_bytes);
  lock.unlock();
  trim(keep);
}

void MemoryPool::trim(std::size_t keep) {
  check_drivers_usable();
  evict(keep, true);
}

}  // namespace stoker::runtime
