#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "backends/backend.hpp"
#include "runtime/queues/command.hpp"
#include "runtime/trace/trace.hpp"

namespace stoker::runtime {

/// One queue's traced commands, until the device has given their times. They are as few as the
/// timeline lets be in flight.
class QueueTrack {
 public:
  static std::shared_ptr<QueueTrack> create(const DeviceState& device);
  /// Gives the traces what has finished on every queue; with `wait`, all that drivers have so far.
  static void collect_all(bool wait);

  explicit QueueTrack(const DeviceState& device);

  /// Runs the command between two timed events.
  void run(backend::Queue& queue, const Command& command);
  void collect(bool wait) noexcept;

 private:
  struct Pending {
    Span span;
    std::shared_ptr<backend::Event> start;
    std::shared_ptr<backend::Event> end;
  };

  const DeviceState& device_;
  const std::uint64_t number_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
};

}  // namespace stoker::runtime
