#pragma once

#include "context.hpp"
#include "signal.hpp"

struct _ze_event_pool_handle_t {};
struct _ze_event_handle_t {};
struct _ze_fence_handle_t {};

namespace stoker::ze {

/// What events and fences have in common.
class Waitable {
 public:
  Waitable(Driver& driver, bool timed)
      : driver_(driver), signal_(std::make_shared<Signal>(timed)) {}

  const std::shared_ptr<Signal>& signal() const { return signal_; }

  bool synchronize(std::uint64_t timeout) const;
  bool query() const { return synchronize(0); }
  void reset() const { signal_->reset(); }

 private:
  Driver& driver_;
  std::shared_ptr<Signal> signal_;
};

struct EventPool : _ze_event_pool_handle_t {
  Context& context;
  ze_event_pool_flags_t flags;
  std::uint32_t count;

  static void create(Context& context, const ze_event_pool_desc_t& desc, std::uint32_t device_count,
                     ze_device_handle_t* devices, ze_event_pool_handle_t& pool);
};

/// ze_event_query_kernel_timestamps_results_ext_properties_t, from API 1.6.
struct TimestampBuffers {
  ze_base_properties_t base;
  ze_kernel_timestamp_result_t* in_ticks;
  ze_kernel_timestamp_result_t* in_host_time;
};

class Event : public _ze_event_handle_t, public Waitable {
 public:
  using Waitable::Waitable;

  static void create(const EventPool& pool, const ze_event_desc_t& desc, ze_event_handle_t& event);

  /// Refuses an event whose pool keeps no timestamps.
  void check_timed() const;

  void host_signal() const { signal()->set(); }
  bool query_timestamp(ze_kernel_timestamp_result_t& result) const;
  bool query_timestamps(const Device& device, std::uint32_t& count,
                        const TimestampBuffers* buffers) const;
};

struct Fence : _ze_fence_handle_t, Waitable {
  explicit Fence(Driver& driver) : Waitable(driver, false) {}
};

/// OpenCL does not tell when a kernel was switched out, so the context time is the global time.
ze_kernel_timestamp_result_t timestamps_of(const Signal& signal);

}  // namespace stoker::ze
