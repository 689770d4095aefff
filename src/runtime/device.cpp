#include "stoker/device.hpp"

#include <algorithm>
#include <array>

#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker {

std::string_view name_of(DeviceType type) {
  constexpr std::array names{"gpu", "accelerator", "cpu"};
  return names.at(static_cast<std::size_t>(type));
}

const std::string& Device::id() const { return state_->id(); }
std::string_view Device::backend() const { return state_->backend_name(); }
const DeviceProperties& Device::properties() const { return state_->properties(); }
bool Device::accepts(Language language) const { return state_->backend().accepts(language); }
std::vector<Device> Device::sub_devices() const { return state_->sub_devices; }
NativeDevice Device::native() const { return state_->backend().native(); }

std::size_t Device::free_memory() const {
  if (const auto reported = state_->backend().free_memory()) return *reported;
  std::size_t held = 0;
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::host, MemoryKind::shared}) {
    if (kind == MemoryKind::host && !properties().unified_memory) continue;
    const PoolStatistics statistics = pool(kind).statistics();
    held += statistics.used_bytes + statistics.cached_bytes;
  }
  return properties().total_memory - std::min(held, properties().total_memory);
}

Queue Device::queue() const {
  const runtime::Capture* capture = runtime::Capture::current();
  if (capture != nullptr && capture->queue().device() == *this) return capture->queue();
  return state_->default_queue();
}

void Device::set_queue(const Queue& queue) const {
  if (queue.device() != *this) {
    bad_input("set_queue: the queue is on {}, not {}", queue.device().id(), id());
  }
  state_->set_default_queue(queue);
}

Queue Device::create_queue(const QueueOptions& options) const {
  return state_->make_queue(state_->backend().create_queue(options.copy_only), options);
}

Queue Device::adopt_queue(void* native, const QueueOptions& options) const {
  return state_->make_queue(state_->backend().adopt_queue(native), options);
}

void Device::wait() const {
  if (is_exiting()) return;
  check_drivers_usable();
  runtime::check_not_capturing("wait");
  for (const auto& timeline : state_->timelines()) timeline->wait();
  state_->faults().report_all();  // Those of queues that are gone.
}

Buffer Device::allocate(std::size_t size, const AllocationOptions& options) const {
  return state_->pool(options.kind).allocate(size, options, nullptr);
}

Buffer Device::adopt_memory(NativeMemory memory, std::size_t size, std::function<void()> on_release,
                            Protection protection) const {
  if ((memory.address == nullptr) == (memory.handle == nullptr)) {
    bad_input("adopt_memory: give either an address or a handle");
  }
  return state_->adopted().adopt(state_->backend().adopt_memory(memory, size), size,
                                 std::move(on_release), protection);
}

Pool Device::pool(MemoryKind kind) const {
  check_drivers_usable();
  return Pool(state_->pool(kind));
}

PoolStatistics Pool::statistics() const { return pool_->statistics(); }
void Pool::set_cap(std::size_t bytes) const { pool_->set_cap(bytes); }
std::size_t Pool::cap() const { return pool_->cap(); }
void Pool::trim(std::size_t keep) const { pool_->trim(keep); }

}  // namespace stoker
