// A graph is a regular command list. That runs on a command queue, not on the immediate list that
// stands for a Stoker queue, so two events hand control over and back.

#include "backends/level_zero/graph.hpp"

#include <deque>

#include "backends/level_zero/list_writer.hpp"

namespace stoker::level_zero {
namespace {

class Graph final : public backend::Graph {
 public:
  Graph(const OpenDevice& device, std::span<const backend::Command> commands, bool unordered)
      : context_(device.context), start_(context_.events->take()), end_(context_.events->take()) {
    const Hardware& hardware = device.hardware;
    // A queue of its own keeps one run from starting on another's event.
    const ze_command_queue_desc_t queue =
        queue_description(hardware.compute_group, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    queue_ = create<CommandQueueHandle>("capture", api().zeCommandQueueCreate, context_.handle,
                                        hardware.device, &queue);
    auto list = described<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
    list.commandQueueGroupOrdinal = hardware.compute_group;
    list_ = create<ListHandle>("capture", api().zeCommandListCreate, context_.handle,
                               hardware.device, &list);
    write(commands, unordered);
  }

  // The last event is signalled a moment before the driver is done with the list.
  ~Graph() override {
    if (!drivers_usable()) return;
    for (const FenceHandle& fence : fences_) api().zeFenceHostSynchronize(fence.get(), UINT64_MAX);
  }

  void run(backend::Queue& queue) override {
    const std::lock_guard lock(mutex_);
    FenceHandle fence = take_fence();
    ListWriter immediate(context_, static_cast<ze_command_list_handle_t>(queue.native()));
    // In this order nothing waits for what is submitted after it, even on a shared engine.
    immediate.signal(start_);
    ze_command_list_handle_t list = list_.get();
    check(api().zeCommandQueueExecuteCommandLists(queue_.get(), 1, &list, fence.get()), "submit");
    fences_.push_back(std::move(fence));
    immediate.wait_for(end_);
    immediate.reset(end_);
  }

  // A closed list cannot be changed.
  bool update(std::size_t /*index*/, const backend::Command& /*command*/) override { return false; }

 private:
  void write(std::span<const backend::Command> commands, bool unordered) {
    ListWriter writer(context_, list_.get());
    writer.barrier();  // After the previous run.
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
    timestamp_events_ = std::move(writer.events_in_use);
  }

  FenceHandle take_fence() {
    if (fences_.empty() || !is_ready(api().zeFenceQueryStatus(fences_.front().get()))) {
      const auto description = described<ze_fence_desc_t>(ZE_STRUCTURE_TYPE_FENCE_DESC);
      return create<FenceHandle>("submit", api().zeFenceCreate, queue_.get(), &description);
    }
    FenceHandle fence = std::move(fences_.front());
    fences_.pop_front();
    check(api().zeFenceReset(fence.get()), "submit");
    return fence;
  }

  Context& context_;
  PooledEvent start_;
  PooledEvent end_;
  std::vector<PooledEvent> timestamp_events_;
  CommandQueueHandle queue_;
  ListHandle list_;
  std::mutex mutex_;
  std::deque<FenceHandle> fences_;  // One for each run, the oldest first.
};

}  // namespace

std::unique_ptr<backend::Graph> make_graph(const OpenDevice& device,
                                           std::span<const backend::Command> commands,
                                           bool unordered) {
  return std::make_unique<Graph>(device, commands, unordered);
}

}  // namespace stoker::level_zero
