#pragma once

#include "engine.hpp"
#include "event.hpp"

struct _ze_command_queue_handle_t {};

namespace stoker::ze {

/// A command queue, which is also what an immediate list submits to.
class Queue : public _ze_command_queue_handle_t {
 public:
  Queue(const Context& context, const Device& device, const ze_command_queue_desc_t& desc);

  static void create(const Context& context, const Device& device,
                     const ze_command_queue_desc_t& desc, ze_command_queue_handle_t& queue);

  /// A synchronous queue also waits for it.
  void submit(Command command) const;
  /// Submits regular lists, one after another, between the waits and the signal of `events`.
  void submit_lists(std::span<ze_command_list_handle_t> lists, Command events) const;

  void execute(std::uint32_t count, ze_command_list_handle_t* lists, const Fence* fence) const;
  bool synchronize(std::uint64_t timeout) const { return engine_->wait(deadline_after(timeout)); }
  void create_fence(const ze_fence_desc_t& desc, ze_fence_handle_t& fence) const;
  void get_ordinal(std::uint32_t& ordinal) const { ordinal = static_cast<std::uint32_t>(group_); }
  void get_index(std::uint32_t& index) const { index = index_; }

 private:
  const Device& device_;
  QueueGroup group_;
  std::uint32_t index_;
  bool synchronous_;
  std::shared_ptr<Engine> engine_;
};

}  // namespace stoker::ze
