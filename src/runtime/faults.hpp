#pragma once

// Bad input that only a kernel can see, such as an index out of range. The kernel notes it in a
// record (kernels/fault.h), a copy behind the kernel brings that to the host, and waits look there.

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "stoker/queue.hpp"

namespace stoker::runtime {

using FaultValues = std::array<std::int64_t, 3>;
/// Makes an Error's message from the values that the kernel noted.
using DescribeFault = std::string (*)(const FaultValues& values);

class FaultRecord;

/// Calls `launch`, which queues kernels that take the record and write `result`. It does not wait.
///
/// A fault is thrown once, by the first of these after the kernel has ended: a wait or read on the
/// queue or its events, one on this device by the thread that queued it, and a read of `result`. So
/// threads that have queues of their own do not get each other's errors.
void launch_with_fault_record(const Queue& queue, const Buffer& result, DescribeFault describe,
                              const std::function<void(const Buffer& record)>& launch);

/// The records of one device that may hold a fault, or get one from work in flight.
class FaultWatch {
 public:
  /// The record that work on `queue` already uses for this kind of fault, or null.
  std::shared_ptr<FaultRecord> find(const Timeline& queue, DescribeFault describe);
  /// Call it after queuing work that uses the record.
  void watch(const std::shared_ptr<FaultRecord>& record, const Timeline& queue,
             const Allocation* result = nullptr);

  /// Call it after a wait. `queue` is a Timeline's progress(). Either may be null.
  void report(const void* queue, const Allocation* read = nullptr) {
    if (watching_.load(std::memory_order_acquire)) report_watched(queue, read);
  }

  void clear();

 private:
  void report_watched(const void* queue, const Allocation* read);

  std::atomic<bool> watching_{false};
  std::mutex mutex_;
  std::vector<std::shared_ptr<FaultRecord>> records_;
};

}  // namespace stoker::runtime
