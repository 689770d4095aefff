// A queue is an immediate command list with a barrier after each command.

#include "backends/level_zero/queue.hpp"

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
        writer_(device.context, list),
        spare_(device.context.events->take()),
        owner_(std::move(owner)) {}

  void run(const backend::Command& command) override {
    follow_loose_work();
    lacks_barrier_ = true;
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
    writer_.wait_for(slot);
    writer_.events_in_use.push_back(slot);
    limit_events_in_use();
  }

  std::shared_ptr<backend::Event> record(bool timed) override {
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
    return event;
  }

  void finish() override {
    ze_event_handle_t event = spare_->event.get();
    backend::insist([&] { check(api().zeEventHostReset(event), "wait"); });
    backend::insist([&] { writer_.signal(spare_); });
    backend::insist([&] { check(api().zeEventHostSynchronize(event, UINT64_MAX), "wait"); });
  }

  void* native() const override { return writer_.list(); }

 private:
  // An event, and those that the commands before it used. None may be reused until it is done.
  struct Milestone {
    std::shared_ptr<Event> event;
    std::vector<PooledEvent> earlier;
  };

  // What other code appended, or a command whose own barrier failed.
  void follow_loose_work() {
    if (!owner_ || lacks_barrier_) writer_.barrier();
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

}  // namespace stoker::level_zero
