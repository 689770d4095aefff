#include "runtime/faults/fault_record.hpp"

#include <atomic>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/queues/timeline.hpp"

namespace stoker::runtime {

FaultSnapshot::FaultSnapshot(DeviceState& device)
    : memory_(Access::device(device).allocate(sizeof(Contents), {.kind = MemoryKind::host})),
      contents_(static_cast<Contents*>(Access::shared(memory_)->memory->map())) {
  *contents_ = {};
}

Command FaultSnapshot::copy(const Buffer& record, Location to) const {
  return host_copy(record, contents_, use_of(memory_, to == Location::host), to);
}

History& FaultSnapshot::history() const { return Access::shared(memory_)->history; }

std::int64_t FaultSnapshot::count() const { return std::atomic_ref(contents_->count).load(); }

FaultRecord::FaultRecord(Timeline& timeline, DescribeFault describer, bool captured)
    : describe(describer),
      in_list(captured),
      latest(timeline.device()),
      buffer_(Access::device(timeline.device()).allocate(sizeof(FaultSnapshot::Contents))) {
  // Never captured, since a replay must not reset the count.
  timeline.submit(latest.copy(buffer_, Location::device));
}

}  // namespace stoker::runtime
