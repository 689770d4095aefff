// A graph is a regular command list. That runs on a command queue, not on the immediate list that
// stands for a Stoker queue, so two events hand control over and back.

#include "backends/level_zero/graph.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "backends/insist.hpp"
#include "backends/level_zero/list_writer.hpp"
#include "backends/level_zero/queue.hpp"

namespace stoker::level_zero {
namespace {

// One closed list, which may be executed again only after its fence is signalled.
class ClosedList {
 public:
  ClosedList(const OpenDevice& device, ze_command_queue_handle_t queue,
             std::span<const backend::Command> commands, bool unordered)
      : device_(device),
        queue_(queue),
        start_(device.context.events->take()),
        end_(device.context.events->take()) {
    auto list = described<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
    list.commandQueueGroupOrdinal = device.hardware.compute_group;
    list_ = create<ListHandle>("capture", api().zeCommandListCreate, device.context.handle,
                               device.hardware.device, &list);
    const auto fence = described<ze_fence_desc_t>(ZE_STRUCTURE_TYPE_FENCE_DESC);
    fence_ = create<FenceHandle>("capture", api().zeFenceCreate, queue, &fence);
    write(commands, unordered);
  }
  ClosedList(const ClosedList&) = delete;
  ClosedList& operator=(const ClosedList&) = delete;

  // The last event is signalled a moment before the driver is done with the list.
  ~ClosedList() {
    if (!has_run_ || !drivers_usable()) return;
    ignoring_errors([&] {
      backend::insist(
          [&] { check(api().zeFenceHostSynchronize(fence_.get(), UINT64_MAX), "wait"); });
    });
  }

  bool is_idle() const {
    return !spoiled_ && (!has_run_ || is_ready(api().zeFenceQueryStatus(fence_.get())));
  }

  void run(ze_command_list_handle_t immediate_list) {
    spoiled_ = true;
    if (std::exchange(has_run_, false)) check(api().zeFenceReset(fence_.get()), "submit");
    ListWriter immediate(device_, immediate_list);
    // In this order nothing waits for what is submitted after it, even on a shared engine.
    immediate.signal(start_);
    ze_command_list_handle_t list = list_.get();
    check(api().zeCommandQueueExecuteCommandLists(queue_, 1, &list, fence_.get()), "submit");
    has_run_ = true;
    backend::insist([&] { immediate.wait_for(end_); });
    immediate.reset(end_);
    spoiled_ = false;
  }

 private:
  void write(std::span<const backend::Command> commands, bool unordered) {
    ListWriter& writer = writer_.emplace(device_, list_.get());
    writer.wait_for(start_);
    for (const backend::Command& command : commands) {
      if (command.is_empty_launch()) continue;
      writer.append(command);
      if (!unordered) writer.barrier();
    }
    if (unordered) writer.barrier();
    writer.reset(start_);
    for (const PooledEvent& event : writer.events_in_use) writer.reset(event);
    writer.signal(end_);
    check(api().zeCommandListClose(list_.get()), "capture");
  }

  OpenDevice device_;
  ze_command_queue_handle_t queue_;
  PooledEvent start_;
  PooledEvent end_;
  std::optional<ListWriter> writer_;  // It has the events and memory that timestamps need.
  ListHandle list_;
  FenceHandle fence_;
  bool has_run_ = false;
  bool spoiled_ = false;  // A run that fails half way leaves an event or the fence signalled.
};

class Graph final : public backend::Graph {
 public:
  Graph(const OpenDevice& device, std::span<const backend::Command> commands, bool unordered)
      : device_(device), commands_(commands.begin(), commands.end()), unordered_(unordered) {
    const ze_command_queue_desc_t queue =
        queue_description(device.hardware.compute_group, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    queue_ = create<CommandQueueHandle>("capture", api().zeCommandQueueCreate,
                                        device.context.handle, device.hardware.device, &queue);
    add_list();
  }

  void run(backend::Queue& queue) override {
    constexpr std::size_t most_lists = 4;
    const std::lock_guard lock(mutex_);
    const auto idle = std::ranges::find_if(lists_, &ClosedList::is_idle);
    ze_command_list_handle_t immediate = list_of(queue);
    if (idle != lists_.end()) return idle->run(immediate);
    if (lists_.size() < most_lists) return add_list().run(immediate);
    // The device is far behind, so the time to append the commands again is not missed.
    for (const backend::Command& command : commands_) {
      if (!command.is_empty_launch()) queue.run(command);
    }
  }

  // A closed list cannot be changed.
  bool update(std::size_t /*index*/, const backend::Command& /*command*/) override { return false; }

  std::size_t queued_commands() const override { return commands_.size(); }

 private:
  ClosedList& add_list() {
    return lists_.emplace_back(device_, queue_.get(), commands_, unordered_);
  }

  OpenDevice device_;
  std::vector<backend::Command> commands_;
  bool unordered_;
  CommandQueueHandle queue_;
  std::mutex mutex_;
  std::deque<ClosedList> lists_;
};

}  // namespace

std::unique_ptr<backend::Graph> make_graph(const OpenDevice& device,
                                           std::span<const backend::Command> commands,
                                           bool unordered) {
  // Intel's older drivers refuse a list that has both cooperative and ordinary kernels.
  const bool cooperates = std::ranges::any_of(commands, [](const backend::Command& command) {
    const auto* launch = std::get_if<backend::LaunchKernel>(&command.action);
    return launch != nullptr && launch->cooperative;
  });
  if (cooperates) return nullptr;
  return std::make_unique<Graph>(device, commands, unordered);
}

}  // namespace stoker::level_zero
