#include "event.hpp"

#include <utility>

#include "engine.hpp"

namespace stoker::ze {
namespace {

// ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP, from API 1.6.
constexpr ze_event_pool_flags_t mapped_timestamp_flag = ZE_BIT(3);
// ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC, from API 1.8.
constexpr auto counter_based_pool_type = static_cast<ze_structure_type_t>(0x20014);

}  // namespace

bool Waitable::synchronize(std::uint64_t timeout) const {
  if (!signal_->is_set()) {
    const Deadline deadline = deadline_after(timeout);
    Engine::release_held_commands();
    if (!signal_->wait(deadline)) return false;
  }
  driver_.check_not_lost();
  return true;
}

void EventPool::create(Context& context, const ze_event_pool_desc_t& desc,
                       std::uint32_t device_count, ze_device_handle_t* devices,
                       ze_event_pool_handle_t& pool) {
  if (desc.count == 0) refuse(ZE_RESULT_ERROR_INVALID_SIZE, "a pool needs at least one event");
  if (find_extension<const ze_base_desc_t>(desc.pNext, counter_based_pool_type) != nullptr) {
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "this driver has no counter-based events");
  }
  for (ze_device_handle_t device : array_of(devices, device_count)) {
    context.check_has(object_of<Device>(device));
  }
  pool = new EventPool{{}, context, desc.flags, desc.count};
}

void Event::create(const EventPool& pool, const ze_event_desc_t& desc, ze_event_handle_t& event) {
  if (desc.index >= pool.count) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a pool of {} has no event {}", pool.count,
           desc.index);
  }
  const bool timed =
      (pool.flags & (ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | mapped_timestamp_flag)) != 0;
  event = new Event(pool.context.driver(), timed);
}

void Event::check_timed() const {
  if (signal()->is_timed()) return;
  refuse(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
         "the event's pool lacks ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP");
}

bool Event::query_timestamp(ze_kernel_timestamp_result_t& result) const {
  check_timed();
  if (!query()) return false;
  result = timestamps_of(*signal());
  return true;
}

// A command runs in one piece, however many sub-devices its device has.
bool Event::query_timestamps(const Device& /*device*/, std::uint32_t& count,
                             const TimestampBuffers* buffers) const {
  check_timed();
  const bool wants_count = std::exchange(count, 1) == 0 || buffers == nullptr;
  if (wants_count) return true;
  if (!query()) return false;
  const Interval interval = signal()->interval();
  const ze_kernel_timestamp_data_t host{host_timestamp(interval.start),
                                        host_timestamp(interval.end)};
  if (buffers->in_ticks != nullptr) *buffers->in_ticks = timestamps_of(*signal());
  if (buffers->in_host_time != nullptr) *buffers->in_host_time = {host, host};
  return true;
}

ze_kernel_timestamp_result_t timestamps_of(const Signal& signal) {
  const Interval interval = signal.interval();
  const ze_kernel_timestamp_data_t ticks{timer().ticks_at(interval.start),
                                         timer().ticks_at(interval.end)};
  return {ticks, ticks};
}

}  // namespace stoker::ze
