#pragma once

#include <future>
#include <memory>
#include <mutex>

#include "backends/backend.hpp"
#include "backends/opencl/context.hpp"

namespace stoker::opencl {

using SharedQueue = std::shared_ptr<QueueHandle::element_type>;

class Event final : public backend::Event {
 public:
  Event(const Context& context, SharedQueue queue, EventHandle event)
      : context_(context), queue_(std::move(queue)), event_(std::move(event)) {}

  cl_event handle() const { return event_.get(); }

  bool done() override;
  void wait() override;
  bool wait_at_most(std::chrono::nanoseconds timeout) override;
  std::chrono::nanoseconds timestamp() override;

 private:
  std::shared_future<void> ending();

  const Context& context_;
  SharedQueue queue_;  // Calls on an event reach its queue, which it need not retain.
  EventHandle event_;
  std::mutex mutex_;
  std::shared_future<void> ending_;
};

}  // namespace stoker::opencl
