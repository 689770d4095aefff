#include "runtime/device_state.hpp"

#include "runtime/access.hpp"
#include "runtime/modules/module_state.hpp"
#include "runtime/queues/timeline.hpp"
#include "stoker/hosting.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker::runtime {
namespace {

std::atomic<bool> shares_default_stream{false};

}  // namespace

backend::Device& DeviceState::backend() const {
  check_drivers_usable();
  return backend_;
}

void DeviceState::trim_pools() {
  for (MemoryPool& pool : pools_) pool.trim(0);
}

Buffer DeviceState::find_pooled(std::uintptr_t key) {
  for (MemoryPool& pool : pools_) {
    if (Buffer buffer = pool.find(key)) return buffer;
  }
  return {};
}

Buffer DeviceState::find_buffer(const void* address) {
  Buffer found = find_pooled(address_of(address));
  if (!found) found = adopted_.find(address);
  return found && found.address() != nullptr ? found : Buffer{};
}

Queue DeviceState::make_queue(std::unique_ptr<backend::Queue> queue, const QueueOptions& options) {
  auto timeline = std::make_shared<Timeline>(*this, std::move(queue), options);
  timelines_.add(timeline);
  // Handles have a count of their own, so that the last one closes the timeline.
  return Access::handle<Queue>(std::shared_ptr<Timeline>(
      timeline.get(), [timeline](Timeline*) { ignoring_errors([&] { timeline->close(); }); }));
}

Queue DeviceState::default_queue() {
  check_drivers_usable();
  const std::lock_guard lock(default_queue_mutex_);
  if (!default_queue_) {
    const bool shares = shares_default_stream && backend_name_ == "cuda";
    default_queue_ = shares ? default_stream() : make_queue(backend_.create_queue(false), {});
  }
  return *default_queue_;
}

Queue DeviceState::default_stream() {
  check_drivers_usable();
  const std::lock_guard lock(default_stream_mutex_);
  if (!default_stream_) default_stream_ = make_queue(backend_.adopt_queue(nullptr), {});
  return *default_stream_;
}

void DeviceState::set_default_queue(const Queue& queue) {
  std::optional<Queue> swapped = queue;
  const std::lock_guard lock(default_queue_mutex_);
  default_queue_.swap(swapped);
}

void DeviceState::release_everything() {
  faults_.clear();
  default_queue_.reset();
  trim_pools();
  for (const auto& module : modules_.live()) module->unload();
}

}  // namespace stoker::runtime

void stoker::use_default_stream() { runtime::shares_default_stream = true; }
