#pragma once

#include "queue.hpp"

struct _ze_command_list_handle_t {};

namespace stoker::ze {

/// The three parameters that end most zeCommandListAppend calls.
struct Events {
  ze_event_handle_t signal = nullptr;
  std::uint32_t wait_count = 0;
  ze_event_handle_t* waits = nullptr;
};

/// A regular list records commands, and an immediate one submits each at once.
class CommandList : public _ze_command_list_handle_t {
 public:
  CommandList(Context& context, Device& device, QueueGroup group, bool in_order,
              std::unique_ptr<Queue> queue);

  static void create(Context& context, Device& device, const ze_command_list_desc_t& desc,
                     ze_command_list_handle_t& list);
  static void create_immediate(Context& context, Device& device,
                               const ze_command_queue_desc_t& desc, ze_command_list_handle_t& list);

  /// Refuses unless this is a closed regular list that such a queue can run.
  std::shared_ptr<const std::vector<Command>> commands_for(const Device& device,
                                                           QueueGroup group) const;

  /// Strict mode's: the signal that must follow this run of a regular list, for it to run again.
  std::shared_ptr<Signal> start_run();

  void close() { closed_ = !queue_; }
  void reset();
  bool synchronize(std::uint64_t timeout) const { return queue().synchronize(timeout); }
  void get_device(ze_device_handle_t& device) const { device = &device_; }
  void get_context(ze_context_handle_t& context) const { context = &context_; }
  void get_ordinal(std::uint32_t& ordinal) const { ordinal = static_cast<std::uint32_t>(group_); }
  void get_index(std::uint32_t& index) const { queue().get_index(index); }
  void is_immediate(ze_bool_t& answer) const { answer = queue_ ? 1 : 0; }

  void barrier(Events events);
  void ranges_barrier(std::uint32_t count, const std::size_t* sizes, const void** ranges,
                      Events events);
  void signal_event(Event& event);
  void wait_on_events(std::uint32_t count, ze_event_handle_t* waits);
  void reset_event(const Event& event);
  void write_timestamp(std::uint64_t& target, Events events);
  void query_timestamps(std::uint32_t count, ze_event_handle_t* timed, void* target,
                        const std::size_t* offsets, Events events);

  void copy(void* target, const void* source, std::size_t size, Events events);
  void copy_from_context(void* target, const Context& owner, const void* source, std::size_t size,
                         Events events);
  void copy_region(void* target, const ze_copy_region_t& to, std::uint32_t to_pitch,
                   std::uint32_t to_slice_pitch, const void* source, const ze_copy_region_t& from,
                   std::uint32_t from_pitch, std::uint32_t from_slice_pitch, Events events);
  void fill(void* target, const void* pattern, std::size_t pattern_size, std::size_t size,
            Events events);
  // Hints, with no use where memory does not migrate.
  void prefetch(const void* /*pointer*/, std::size_t /*size*/) const {}
  void advise(const Device& /*device*/, const void* /*pointer*/, std::size_t /*size*/,
              ze_memory_advice_t /*advice*/) const {}

  void launch(const Kernel& kernel, const ze_group_count_t& groups, Events events);
  void launch_cooperative(const Kernel& kernel, const ze_group_count_t& groups, Events events);
  void launch_indirect(const Kernel& kernel, const ze_group_count_t& groups, Events events);
  void launch_many_indirect(std::uint32_t count, ze_kernel_handle_t* kernels,
                            const std::uint32_t& launch_count, const ze_group_count_t& groups,
                            Events events);

  void run_lists(std::uint32_t count, ze_command_list_handle_t* lists, Events events) const;
  void run_lists_with(std::uint32_t count, ze_command_list_handle_t* lists, const void* parameters,
                      Events events) const;

 private:
  using Work = std::function<void(Executor&)>;
  enum class Order { free, barrier };

  const Queue& queue() const;
  bool is_in_flight() const;
  std::uint64_t times_last_event_set() const;
  const Launch& checked_launch(const Kernel& kernel) const;
  void append(Order order, Events events, Work work = {});

  Context& context_;
  Device& device_;
  QueueGroup group_;
  bool in_order_;
  std::unique_ptr<Queue> queue_;  // Null for a regular list.
  bool closed_ = false;
  // Shared with the queues that run it, so a list may be reset or destroyed meanwhile.
  std::shared_ptr<std::vector<Command>> commands_;
  std::shared_ptr<Signal> run_ended_;
  std::uint64_t sets_before_run_ = 0;
};

}  // namespace stoker::ze
