#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <variant>

#include "runtime/queues/command.hpp"
#include "runtime/queues/marker.hpp"
#include "stoker/device.hpp"

namespace stoker::runtime {

class QueueTrack;

/// The state behind a Queue. It numbers submissions, adds the waits that their buffers need, and
/// holds work back while it stands behind an event that no driver has yet.
///
/// It never takes another timeline's lock, runs a callback or releases a buffer under its own lock.
class Timeline : public std::enable_shared_from_this<Timeline> {
 public:
  Timeline(DeviceState& device, std::unique_ptr<backend::Queue> queue, const QueueOptions& options)
      : device_(device), queue_(std::move(queue)), options_(options) {}

  DeviceState& device() const { return device_; }
  const QueueOptions& options() const { return options_; }
  void* native() const { return queue_->native(); }

  void submit(const Command& command) { keep_pace(enqueue(command)); }
  /// The two halves of submit, for a caller that holds a lock. Only the second waits.
  std::shared_ptr<Marker> enqueue(const Command& command);
  void keep_pace(const std::shared_ptr<Marker>& throttle);
  void wait_for(const std::shared_ptr<Marker>& marker);
  /// A number that stands for what other code has put on the driver's queue so far.
  std::uint64_t number_foreign_work();
  /// A timed marker after all work so far, foreign work on an adopted queue included.
  std::shared_ptr<Marker> event();
  /// Waits for all work so far, and then reports errors.
  void wait();
  /// Throws, once, the error of a command that failed after it had been held back, or a fault that
  /// a kernel found. `read` is what the work copied out, or null.
  void report_errors(const Allocation* read);

  /// What the markers of this queue have in common.
  const Progress* progress() const { return progress_.get(); }
  std::weak_ptr<const Progress> weak_progress() const { return progress_; }
  bool has_reached(std::uint64_t number) const { return progress_->has_reached(number); }
  /// Like has_reached, but asks the driver. It never waits.
  bool poll(std::uint64_t number);
  /// A marker at or after a submission, or null if that is known to be done.
  std::shared_ptr<Marker> marker_covering(std::uint64_t number);
  /// The same for every submission so far.
  std::shared_ptr<Marker> marker_covering_all();
  /// A marker after all that the driver has been given, or null.
  std::shared_ptr<Marker> last_issued();
  /// Adds the waits that a use needs, and tells whether a command with it would be held back.
  bool would_hold_back(const Use& use);

  /// Called when the last handle is gone. Histories may keep the timeline for its markers.
  void close();

 private:
  // Some drivers queue without limit, so a producer that never waits is made to wait.
  static constexpr std::uint64_t checkpoint_interval = 1024;
  static constexpr std::uint64_t most_in_flight = 4 * checkpoint_interval;

  struct Wait {
    std::shared_ptr<Marker> marker;
  };
  struct Mark {
    std::shared_ptr<Marker> marker;
    bool timed = false;
  };
  using Step = std::variant<Command, Wait, Mark>;

  // These need the lock.
  void run(const Command& command);
  std::shared_ptr<Marker> mark(bool timed);
  std::shared_ptr<Marker> cover(std::uint64_t number);
  Marker::Continuations issue(const Mark& mark);
  bool try_wait(const std::shared_ptr<Marker>& marker);
  bool already_follows(const Marker::Place& place);
  void release_driver_objects();
  void hold_error(const std::shared_ptr<HeldError>& error);

  void resume();

  DeviceState& device_;
  std::unique_ptr<backend::Queue> queue_;
  const QueueOptions options_;
  const std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();

  std::mutex mutex_;
  std::uint64_t submitted_ = 0;
  std::uint64_t next_checkpoint_ = checkpoint_interval;
  std::deque<std::shared_ptr<Marker>> markers_;  // In order; finished ones are dropped in passing.
  std::vector<Marker::Place> followed_;          // The latest point waited for on each other queue.
  std::deque<Step> held_;                        // Starts with a Wait, if not empty.
  std::shared_ptr<HeldError> held_error_;
  std::shared_ptr<QueueTrack> track_;  // Made for the first traced command.
  bool closed_ = false;
};

}  // namespace stoker::runtime
