#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "runtime/faults/fault_record.hpp"
#include "runtime/memory/allocation.hpp"
#include "runtime/queues/command.hpp"
#include "stoker/queue.hpp"

namespace stoker::runtime {

/// What a capture produces.
struct Recording {
  std::vector<Command> commands;
  /// Events from outside the capture, which each run waits for before it starts.
  Markers waits;
  /// Where its kernels note faults, which each run must have watched.
  std::vector<FaultCheck> fault_checks;
  bool unordered = false;
};

/// A capture in progress. It belongs to one thread, so others go on using the queue as usual.
class Capture {
 public:
  Capture(Queue queue, const CaptureOptions& options);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  /// This thread's capture, or null.
  static Capture* current();
  /// The same, for work that is meant for `timeline`. Throws if another queue is capturing.
  static Capture* on(const Timeline& timeline);

  const Queue& queue() const { return queue_; }

  void record(Command command);
  void barrier();
  void barrier(const std::vector<Buffer>& ranges);
  std::shared_ptr<Marker> event() const;
  void wait_for(const std::shared_ptr<Marker>& marker);
  void keep(FaultCheck check) { recording_.fault_checks.push_back(std::move(check)); }
  /// A temporary. In an ordered list, one that was dropped earlier in the capture is used again.
  Buffer allocate(std::size_t size, const AllocationOptions& options);

  /// A temporary that the caller still holds then shares its memory with no other.
  Recording finish();

 private:
  struct Temporary {
    Buffer storage;
    AllocationOptions options;
    std::weak_ptr<Allocation> handles;  // The caller's, counted apart from the list's.
    std::size_t lent_at = 0;            // The number of commands before its latest owner's.
    bool written = false;               // By a command of its latest owner.
    bool reusable = true;
    bool read_since_barrier = false;
    bool written_since_barrier = false;
  };

  Temporary* temporary_of(const Use& use);
  Buffer lend(Temporary& temporary) const;
  void move_earlier_owners(const Temporary& temporary);

  const Queue queue_;
  const std::uint64_t id_;
  Recording recording_;
  std::map<const History*, Temporary> temporaries_;
};

/// Throws if this thread is capturing, since the work that `operation` needs has not run.
void check_not_capturing(std::string_view operation);

/// Throws for memory that holds nothing until a list has been submitted.
void check_list_has_run(const History& history);

/// Throws for an event that was made in a capture.
void check_not_captured(const Marker& marker);

}  // namespace stoker::runtime
