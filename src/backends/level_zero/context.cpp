#include "backends/level_zero/context.hpp"

namespace stoker::level_zero {

Context::Context(ze_driver_handle_t driver, ze_context_handle_t adopted) : handle(adopted) {
  if (handle == nullptr) {
    const auto description = described<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    owner =
        create<ContextHandle>("opening the device", api().zeContextCreate, driver, &description);
    handle = owner.get();
  }
  events.emplace(handle, 0);
  timestamp_events.emplace(handle, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
}

void Context::close() {
  events.reset();
  timestamp_events.reset();
  owner.reset();
}

ze_command_queue_desc_t queue_description(std::uint32_t group, ze_command_queue_mode_t mode) {
  auto description = described<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  description.ordinal = group;
  description.mode = mode;
  return description;
}

ListHandle create_immediate_list(const OpenDevice& device, std::uint32_t group,
                                 ze_command_queue_mode_t mode) {
  const ze_command_queue_desc_t description = queue_description(group, mode);
  auto list = create<ListHandle>("creating a queue", api().zeCommandListCreateImmediate,
                                 device.context.handle, device.hardware.device, &description);
  // The loader's handle validation takes a new immediate list for a closed one.
  api().zeCommandListReset(list.get());
  return list;
}

}  // namespace stoker::level_zero
