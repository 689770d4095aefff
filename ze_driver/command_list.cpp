#include "command_list.hpp"

#include "support/numbers.hpp"

namespace stoker::ze {
namespace {

// ZE_COMMAND_LIST_FLAG_IN_ORDER and ZE_COMMAND_QUEUE_FLAG_IN_ORDER, from API 1.7.
constexpr ze_command_list_flags_t in_order_list_flag = ZE_BIT(3);
constexpr ze_command_queue_flags_t in_order_queue_flag = ZE_BIT(1);

Command command_with(Events events) {
  Command command;
  if (events.signal != nullptr) command.signal = object_of<Event>(events.signal).signal();
  for (ze_event_handle_t event : array_of(events.waits, events.wait_count)) {
    command.waits.push_back(object_of<Event>(event).signal());
  }
  return command;
}

void check_range(const void* start, std::size_t size) {
  if (start == nullptr && size != 0)
    refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "a pointer is null");
  const auto allocation = find_allocation(start);
  if (!allocation) return;
  const std::size_t offset = address_of(start) - address_of(allocation->start());
  if (fits_within(offset, size, allocation->size())) return;
  refuse(ZE_RESULT_ERROR_INVALID_SIZE, "{} bytes at offset {} overrun an allocation of {}", size,
         offset, allocation->size());
}

// The rows of a box within pitched memory.
struct Rows {
  std::uintptr_t first;
  std::size_t pitch;
  std::size_t slice_pitch;

  Rows(const void* start, const ze_copy_region_t& region, std::size_t row_pitch, std::size_t slices)
      : first(address_of(start)), pitch(row_pitch), slice_pitch(region.depth == 0 ? 0 : slices) {
    first = address_of(at(region.originY, region.originZ)) + region.originX;
    if (region.width == 0 || region.height == 0) return;
    const void* last = at(region.height - 1, std::max(region.depth, 1U) - 1);
    check_range(start, address_of(last) + region.width - address_of(start));
  }

  void* at(std::size_t y, std::size_t z) const {
    return reinterpret_cast<void*>(first + y * pitch + z * slice_pitch);
  }
};

}  // namespace

CommandList::CommandList(Context& context, Device& device, QueueGroup group, bool in_order,
                         std::unique_ptr<Queue> queue)
    : context_(context),
      device_(device),
      group_(group),
      in_order_(in_order),
      queue_(std::move(queue)) {
  context.check_has(device);
  reset();
}

void CommandList::create(Context& context, Device& device, const ze_command_list_desc_t& desc,
                         ze_command_list_handle_t& list) {
  list = new CommandList(context, device, queue_group(desc.commandQueueGroupOrdinal),
                         (desc.flags & in_order_list_flag) != 0, nullptr);
}

void CommandList::create_immediate(Context& context, Device& device,
                                   const ze_command_queue_desc_t& desc,
                                   ze_command_list_handle_t& list) {
  list = new CommandList(context, device, queue_group(desc.ordinal),
                         (desc.flags & in_order_queue_flag) != 0,
                         std::make_unique<Queue>(context, device, desc));
}

std::shared_ptr<const std::vector<Command>> CommandList::commands_for(const Device& device,
                                                                      QueueGroup group) const {
  if (queue_) refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "the list is an immediate one");
  if (group != group_) {
    refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "the list is for another queue group");
  }
  if (&device.root() != &device_.root()) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the list is for another device");
  }
  if (!closed_) refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the list is open; close it first");
  if (is_in_flight()) {
    refuse(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
           "the list is still running; wait for its fence or queue before executing it again");
  }
  return commands_;
}

std::shared_ptr<Signal> CommandList::start_run() {
  sets_before_run_ = times_last_event_set();
  return run_ended_ = std::make_shared<Signal>();
}

// A program that has waited for the event of the last command has done enough.
bool CommandList::is_in_flight() const {
  return run_ended_ && !run_ended_->is_set() && times_last_event_set() == sets_before_run_;
}

std::uint64_t CommandList::times_last_event_set() const {
  const bool has_event = !commands_->empty() && commands_->back().signal;
  return has_event ? commands_->back().signal->times_set() : 0;
}

void CommandList::reset() {
  commands_ = std::make_shared<std::vector<Command>>();
  closed_ = false;
  run_ended_.reset();
}

const Queue& CommandList::queue() const {
  if (!queue_) refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "this call needs an immediate list");
  return *queue_;
}

void CommandList::append(Order order, Events events, Work work) {
  if (closed_) refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the list is closed; reset it first");
  Command command = command_with(events);
  command.work = std::move(work);
  command.is_barrier = in_order_ || order == Order::barrier;
  if (queue_) return queue_->submit(std::move(command));
  commands_->push_back(std::move(command));
}

// With events to wait for, it need not wait for earlier commands. Programs do count on that where
// it signals, as Intel's driver gives it.
void CommandList::barrier(Events events) {
  const bool only_waits = events.wait_count != 0 && events.signal == nullptr;
  append(only_waits ? Order::free : Order::barrier, events);
}

void CommandList::ranges_barrier(std::uint32_t /*count*/, const std::size_t* /*sizes*/,
                                 const void** /*ranges*/, Events events) {
  barrier(events);
}

void CommandList::signal_event(Event& event) { barrier({.signal = &event}); }

// It holds back later commands, but does not wait for earlier ones.
void CommandList::wait_on_events(std::uint32_t count, ze_event_handle_t* waits) {
  append(Order::free, {.wait_count = count, .waits = waits});
}

void CommandList::reset_event(const Event& event) {
  append(Order::barrier, {}, [signal = event.signal()](Executor& executor) {
    executor.finish();
    signal->reset();
  });
}

void CommandList::write_timestamp(std::uint64_t& target, Events events) {
  check_range(&target, sizeof target);
  append(Order::barrier, events, [target = &target](Executor& executor) {
    executor.finish();
    executor.write(target, timer().ticks_at(Clock::now()));
  });
}

void CommandList::query_timestamps(std::uint32_t count, ze_event_handle_t* timed, void* target,
                                   const std::size_t* offsets, Events events) {
  constexpr std::size_t size = sizeof(ze_kernel_timestamp_result_t);
  std::vector<std::pair<std::shared_ptr<Signal>, void*>> queries;
  check_range(target, count);
  for (ze_event_handle_t handle : array_of(timed, count)) {
    const Event& event = object_of<Event>(handle);
    event.check_timed();
    const std::size_t index = queries.size();
    void* place =
        static_cast<std::byte*>(target) + (offsets != nullptr ? offsets[index] : index * size);
    check_range(place, size);
    queries.emplace_back(event.signal(), place);
  }
  append(Order::free, events, [queries = std::move(queries)](Executor& executor) {
    for (const auto& [signal, place] : queries) executor.write(place, timestamps_of(*signal));
  });
}

void CommandList::copy(void* target, const void* source, std::size_t size, Events events) {
  check_range(target, size);
  check_range(source, size);
  append(Order::free, events, [=](Executor& executor) { executor.copy(target, source, size); });
}

void CommandList::copy_from_context(void* target, const Context& /*owner*/, const void* source,
                                    std::size_t size, Events events) {
  copy(target, source, size, events);
}

void CommandList::copy_region(void* target, const ze_copy_region_t& to, std::uint32_t to_pitch,
                              std::uint32_t to_slice_pitch, const void* source,
                              const ze_copy_region_t& from, std::uint32_t from_pitch,
                              std::uint32_t from_slice_pitch, Events events) {
  // A depth of 0 means two dimensions.
  const std::uint32_t depth = std::max(from.depth, 1U);
  if (to.width != from.width || to.height != from.height || std::max(to.depth, 1U) != depth) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the two regions differ in size");
  }
  const Rows targets(target, to, to_pitch, to_slice_pitch);
  const Rows sources(source, from, from_pitch, from_slice_pitch);
  append(Order::free, events, [=](Executor& executor) {
    for (std::size_t z = 0; z < depth; ++z) {
      for (std::size_t y = 0; y < from.height; ++y) {
        executor.copy(targets.at(y, z), sources.at(y, z), from.width);
      }
    }
  });
}

void CommandList::fill(void* target, const void* pattern, std::size_t pattern_size,
                       std::size_t size, Events events) {
  if (pattern_size == 0 || pattern_size > max_fill_pattern) {
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "a pattern has 1 to {} bytes, not {}", max_fill_pattern,
           pattern_size);
  }
  check_range(pattern, pattern_size);
  check_range(target, size);
  append(Order::free, events,
         [=, bytes = std::string(static_cast<const char*>(pattern), pattern_size)](
             Executor& executor) { executor.fill(target, bytes, size); });
}

const Launch& CommandList::checked_launch(const Kernel& kernel) const {
  if (group_ != QueueGroup::compute) {
    refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "a list of the copy group takes no kernels");
  }
  return kernel.checked_launch(device_);
}

void CommandList::launch(const Kernel& kernel, const ze_group_count_t& groups, Events events) {
  append(Order::free, events, [launch = checked_launch(kernel), groups](Executor& executor) {
    executor.launch(launch, groups);
  });
}

void CommandList::launch_cooperative(const Kernel& kernel, const ze_group_count_t& groups,
                                     Events events) {
  const Extent grid(groups.groupCountX, groups.groupCountY, groups.groupCountZ);
  if (grid.volume() > max_cooperative_groups) {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "{} groups cannot cooperate; the most is {}",
           to_string(grid), max_cooperative_groups);
  }
  launch(kernel, groups, events);
}

void CommandList::launch_indirect(const Kernel& kernel, const ze_group_count_t& groups,
                                  Events events) {
  append(Order::free, events,
         [launch = checked_launch(kernel), groups = &groups](Executor& executor) {
           executor.launch(launch, executor.read(groups));
         });
}

void CommandList::launch_many_indirect(std::uint32_t count, ze_kernel_handle_t* kernels,
                                       const std::uint32_t& launch_count,
                                       const ze_group_count_t& groups, Events events) {
  std::vector<Launch> launches;
  for (ze_kernel_handle_t kernel : array_of(kernels, count)) {
    launches.push_back(checked_launch(object_of<Kernel>(kernel)));
  }
  append(Order::free, events,
         [launches = std::move(launches), wanted = &launch_count,
          groups = &groups](Executor& executor) {
           const std::size_t end = std::min<std::size_t>(executor.read(wanted), launches.size());
           for (std::size_t index = 0; index < end; ++index) {
             executor.launch(launches[index], executor.read(groups + index));
           }
         });
}

void CommandList::run_lists(std::uint32_t count, ze_command_list_handle_t* lists,
                            Events events) const {
  queue().submit_lists(array_of(lists, count), command_with(events));
}

void CommandList::run_lists_with(std::uint32_t count, ze_command_list_handle_t* lists,
                                 const void* /*parameters*/, Events events) const {
  run_lists(count, lists, events);
}

}  // namespace stoker::ze
