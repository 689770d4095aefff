#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>

#include "runtime/queues/command.hpp"
#include "runtime/queues/marker.hpp"

namespace stoker::runtime {

using FaultValues = std::array<std::int64_t, 3>;
/// Makes an Error's message from the values that the kernel noted.
using DescribeFault = std::string (*)(const FaultValues& values);

/// What a record held at one point in a queue. It is all zeros until its copy has run.
class FaultSnapshot {
 public:
  explicit FaultSnapshot(DeviceState& device);

  Command copy(const Buffer& record, Location to) const;
  History& history() const;
  /// Where this has an address, kernels can note faults in it, with no record and no copy.
  const Buffer& memory() const { return memory_; }

  std::int64_t count() const;
  const FaultValues& values() const { return contents_->values; }

 private:
  /// It mirrors kernels/fault.h.
  struct Contents {
    std::int64_t count;
    FaultValues values;
  };
  friend class FaultRecord;

  Buffer memory_;
  Contents* contents_;
};

/// Device memory in which kernels note faults. Its count only grows, so it is never cleared: the
/// work between two snapshots found a fault if the later one's is greater.
class FaultRecord {
 public:
  FaultRecord(Timeline& timeline, DescribeFault describer, bool captured);

  const Buffer& buffer() const { return buffer_; }

  const DescribeFault describe;
  const bool in_list;
  /// Held from queuing a list until the snapshot after it, since two lists may share the record.
  std::mutex mutex;
  FaultSnapshot latest;

 private:
  Buffer buffer_;
};

/// The record that an operation's kernels take, and the result that they write.
struct FaultCheck {
  std::shared_ptr<FaultRecord> record;
  Buffer result;
};

}  // namespace stoker::runtime
