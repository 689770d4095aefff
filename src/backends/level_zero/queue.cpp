// A queue is an immediate command list with a barrier after each command.

#include "backends/level_zero/queue.hpp"

#include <atomic>
#include <deque>
#include <utility>

#include "backends/insist.hpp"
#include "backends/level_zero/list_writer.hpp"

namespace stoker::level_zero {
namespace {

class Event final : public backend::Event {
 public:
  Event(PooledEvent slot, Clock& clock) : slot_(std::move(slot)), clock_(clock) {}

  const PooledEvent& slot() const { return slot_; }

  bool done() override { return is_ready(api().zeEventQueryStatus(slot_->event.get())); }

  void wait() override {
    check(api().zeEventHostSynchronize(slot_->event.get(), UINT64_MAX), "wait");
  }

  bool wait_at_most(std::chrono::nanoseconds timeout) override {
    return is_ready(api().zeEventHostSynchronize(slot_->event.get(), timeout.count()));
  }

  std::chrono::nanoseconds timestamp() override {
    return clock_.time_of(*slot_->ticks, submitted_);
  }

 private:
  PooledEvent slot_;
  Clock& clock_;
  HostTime submitted_ = std::chrono::steady_clock::now();
};

class Queue final : public backend::Queue {
 public:
  /// With a null `owner`, the list is the caller's.
  Queue(const OpenDevice& device, ze_command_list_handle_t list, ListHandle owner)
      : device_(device),
        writer_(device, list),
        spare_(device.context.events->take()),
        is_shared_(owner == nullptr),
        owner_(std::move(owner)) {}

  ze_command_list_handle_t list() const { return writer_.list(); }

  void run(const backend::Command& command) override {
    release_held_memory();
    follow_loose_work();
    lacks_barrier_ = true;
    ends_with_milestone_ = false;
    if (const auto* replay = std::get_if<backend::RunGraph>(&command.action)) {
      replay->graph->run(*this);
    } else {
      writer_.append(command);
    }
    writer_.barrier();
    lacks_barrier_ = false;
    limit_events_in_use();
  }

  void wait_for(const std::shared_ptr<backend::Event>& event) override {
    const PooledEvent& slot = static_cast<Event&>(*event).slot();
    ends_with_milestone_ = false;
    writer_.wait_for(slot);
    writer_.events_in_use.push_back(slot);
    limit_events_in_use();
  }

  std::shared_ptr<backend::Event> record(bool timed) override {
    ends_with_milestone_ = false;
    while (!milestones_.empty() && milestones_.front().event->done()) milestones_.pop_front();
    auto event = std::make_shared<Event>(device_.context.events->take(), device_.clock);
    if (timed) {
      follow_loose_work();
      writer_.events_in_use.push_back(event->slot());  // In case the signal cannot be appended.
      check(api().zeCommandListAppendWriteGlobalTimestamp(writer_.list(), event->slot()->ticks,
                                                          nullptr, 0, nullptr),
            "event");
    }
    writer_.signal(event->slot());
    milestones_.push_back({event, std::exchange(writer_.events_in_use, {})});
    ends_with_milestone_ = true;
    return event;
  }

  void finish() override {
    ze_event_handle_t event = spare_->event.get();
    backend::insist([&] { check(api().zeEventHostReset(event), "wait"); });
    backend::insist([&] { writer_.signal(spare_); });
    backend::insist([&] { check(api().zeEventHostSynchronize(event, UINT64_MAX), "wait"); });
  }

  void* native() const override {
    is_shared_ = true;
    return list();
  }

 private:
  // An event, and those that the commands before it used. None may be reused until it is done.
  struct Milestone {
    std::shared_ptr<Event> event;
    std::vector<PooledEvent> earlier;
  };

  // What other code appended, or a command whose own barrier failed.
  void follow_loose_work() {
    if (is_shared_ || lacks_barrier_) writer_.barrier();
  }

  // Only an idle list may be reset. One that is never idle is waited for, but seldom.
  void release_held_memory() {
    constexpr std::size_t enough = 64;
    constexpr std::size_t most = 1024;
    std::size_t& commands = writer_.commands_holding_memory;
    if (commands < enough || is_shared_) return;
    const bool is_idle = ends_with_milestone_ && milestones_.back().event->done();
    if (!is_idle && commands < most) return;
    finish();
    // The event is signalled a moment before the driver is done with the list.
    if (const auto settle = api().zeCommandListHostSynchronize) settle(list(), UINT64_MAX);
    check(api().zeCommandListReset(list()), "submit");
    commands = 0;
  }

  void limit_events_in_use() {
    constexpr std::size_t most = 64;
    if (writer_.events_in_use.size() > most) record(false);
  }

  OpenDevice device_;
  ListWriter writer_;
  std::deque<Milestone> milestones_;
  PooledEvent spare_;  // For finish(), as older loaders cannot wait for a list.
  bool lacks_barrier_ = false;
  bool ends_with_milestone_ = false;
  mutable std::atomic<bool> is_shared_;  // Other code has the list.
  ListHandle owner_;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(const OpenDevice& device, bool copy_only) {
  const Hardware& hardware = device.hardware;
  ListHandle owner =
      create_immediate_list(device, copy_only ? hardware.copy_group : hardware.compute_group,
                            ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  ze_command_list_handle_t list = owner.get();
  return std::make_unique<Queue>(device, list, std::move(owner));
}

std::unique_ptr<backend::Queue> wrap_list(const OpenDevice& device, ze_command_list_handle_t list) {
  return std::make_unique<Queue>(device, list, nullptr);
}

ze_command_list_handle_t list_of(backend::Queue& queue) {
  return static_cast<Queue&>(queue).list();
}

}  // namespace stoker::level_zero
