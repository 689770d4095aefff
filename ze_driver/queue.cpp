#include "queue.hpp"

#include "command_list.hpp"
#include "strict.hpp"

namespace stoker::ze {

Queue::Queue(const Context& context, const Device& device, const ze_command_queue_desc_t& desc)
    : device_(device),
      group_(queue_group(desc.ordinal)),
      index_(desc.index),
      synchronous_(desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS) {
  context.check_has(device);
  if (desc.index >= queues_per_group) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a group of {} queues has no index {}",
           queues_per_group, desc.index);
  }
  engine_ = Engine::start(device);
}

void Queue::create(const Context& context, const Device& device,
                   const ze_command_queue_desc_t& desc, ze_command_queue_handle_t& queue) {
  queue = new Queue(context, device, desc);
}

void Queue::submit(Command command) const {
  engine_->submit(std::move(command));
  if (synchronous_) engine_->wait(std::nullopt);
}

void Queue::submit_lists(std::span<ze_command_list_handle_t> lists, Command events) const {
  if (lists.empty()) refuse(ZE_RESULT_ERROR_INVALID_SIZE, "there are no lists to execute");
  std::vector<Command> commands;
  commands.reserve(lists.size());
  for (ze_command_list_handle_t list : lists) {
    commands.push_back({.list = object_of<CommandList>(list).commands_for(device_, group_)});
  }
  for (std::size_t index = 0; is_strict() && index < lists.size(); ++index) {
    commands[index].signal = object_of<CommandList>(lists[index]).start_run();
  }
  events.list = commands.size() == 1 && !is_strict()
                    ? commands[0].list
                    : std::make_shared<std::vector<Command>>(std::move(commands));
  submit(std::move(events));
}

void Queue::execute(std::uint32_t count, ze_command_list_handle_t* lists,
                    const Fence* fence) const {
  // As in Intel's driver. A fence left set from before would end the next wait too soon.
  if (fence != nullptr) fence->reset();
  submit_lists(array_of(lists, count), {.signal = fence != nullptr ? fence->signal() : nullptr});
}

void Queue::create_fence(const ze_fence_desc_t& desc, ze_fence_handle_t& fence) const {
  auto* created = new Fence(device_.driver());
  if ((desc.flags & ZE_FENCE_FLAG_SIGNALED) != 0) created->signal()->set();
  fence = created;
}

}  // namespace stoker::ze
