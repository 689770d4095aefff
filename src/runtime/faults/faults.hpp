#pragma once

// Bad input that only a kernel can see, such as an index out of range. The kernel notes it in a
// record (kernels/fault.h), and waits look there. Where it is not in the host's memory, a copy
// behind each run brings it there.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/faults/fault_record.hpp"
#include "stoker/queue.hpp"

namespace stoker::runtime {

/// Calls `launch`, which queues kernels that take the record and write `result`. It does not wait.
///
/// A fault is thrown once, by the first of these after the kernel has ended: a wait or read on the
/// queue or its events, one on this device by the thread that queued it, a read of `result`, and a
/// wait for the device. So threads that have queues of their own do not get each other's errors.
void launch_with_fault_record(const Queue& queue, const Buffer& result, DescribeFault describe,
                              const std::function<void(const Buffer& record)>& launch);

/// Throws what a read of `result` would, for a caller that has read only a copy of it, or nothing.
void report_faults_in(const Buffer& result);

/// The work on one device that may yet find a fault, and the faults that have not been thrown.
class FaultWatch {
 public:
  /// The record that this thread's work on `queue` already uses for this kind of fault, or null.
  std::shared_ptr<FaultRecord> find(const Timeline& queue, DescribeFault describe);

  /// Call it after queuing work that uses the record. It returns as Timeline::enqueue does.
  std::shared_ptr<Marker> watch(Timeline& queue, const FaultCheck& check);
  /// The same, for work that notes its faults in `direct`.
  void watch(const Timeline& queue, const Buffer& result, DescribeFault describe,
             const FaultSnapshot& direct);
  /// Timeline::enqueue for a run of a list, and then watch() for each of its checks.
  std::shared_ptr<Marker> enqueue(Timeline& queue, const Command& run,
                                  std::span<const FaultCheck> checks);

  /// Call it after a wait. `queue` is a Timeline's progress(). Either may be null.
  void report(const Progress* queue, const Allocation* read = nullptr) {
    if (watching_.load(std::memory_order_acquire)) report_to({queue, read});
  }
  /// Call it after waiting for every queue.
  void report_all() {
    if (watching_.load(std::memory_order_acquire)) report_to({.everything = true});
  }
  /// Waits for the watched work that writes `result`.
  void wait_for(const Allocation* result);

  void clear();

 private:
  /// A wait or read on this thread.
  struct Listener {
    const Progress* queue = nullptr;
    const Allocation* read = nullptr;
    bool everything = false;
  };

  /// Names an object without keeping it. Another that comes to have its address is not the same.
  template <class T>
  struct Identity {
    const T* address;
    std::weak_ptr<const void> life;

    bool is(const T* other) const { return other == address && !is_gone(); }
    bool is_gone() const { return life.expired(); }
  };

  /// Who hears of a fault.
  struct Audience {
    Identity<Progress> queue;
    std::uint64_t thread;
    Identity<Allocation> result;

    bool includes(const Listener& listener) const;
  };

  /// One run of an operation.
  struct Run {
    DescribeFault describe;
    /// Both are empty where the kernels wrote to `after` themselves.
    std::shared_ptr<FaultRecord> record;
    std::optional<FaultSnapshot> before;
    FaultSnapshot after;
    Audience audience;

    bool shows_fault() const;
    bool has_ended() const;
  };

  struct Fault {
    DescribeFault describe;
    FaultValues values;
    Audience audience;
  };

  static Audience audience_of(const Timeline& queue, const Buffer& result);
  void add(const Timeline& queue, Run run);
  void report_to(const Listener& listener);

  // These need the lock. What they return is released after it.
  std::vector<Run> take_ended_runs();
  std::vector<Run> sweep(const Timeline& queue);
  void keep(Fault fault);

  std::atomic<bool> watching_{false};
  std::mutex mutex_;
  std::vector<Run> runs_;
  std::vector<Fault> faults_;
  std::size_t runs_since_sweep_ = 0;
};

}  // namespace stoker::runtime
