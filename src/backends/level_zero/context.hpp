#pragma once

#include <optional>

#include "backends/level_zero/clock.hpp"
#include "backends/level_zero/events.hpp"
#include "backends/level_zero/hardware.hpp"

namespace stoker::level_zero {

/// A context, which a driver's devices share so that they can use each other's memory and events.
struct Context {
  /// With a null `adopted`, makes a context of its own.
  Context(ze_driver_handle_t driver, ze_context_handle_t adopted);

  void close();

  ContextHandle owner;
  ze_context_handle_t handle;
  std::optional<EventPool> events;
  std::optional<EventPool> timestamp_events;
};

/// One device in a context. All that it refers to lasts as long as the process.
struct OpenDevice {
  Context& context;
  const Hardware& hardware;
  Clock& clock;
};

ze_command_queue_desc_t queue_description(std::uint32_t group, ze_command_queue_mode_t mode);

ListHandle create_immediate_list(const OpenDevice& device, std::uint32_t group,
                                 ze_command_queue_mode_t mode);

}  // namespace stoker::level_zero
