#include "stoker/timestamps.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "support/error.hpp"

namespace stoker {

std::vector<KernelTimes> read_timestamps(const Buffer& records) {
  static_assert(sizeof(backend::KernelTicks) == timestamps_size);
  if (records.size() % timestamps_size != 0) {
    bad_input("read_timestamps: {} bytes is not a whole number of records of {}", records.size(),
              timestamps_size);
  }
  std::vector<backend::KernelTicks> ticks(records.size() / timestamps_size);
  // The default queue may be busy with other work.
  records.device().create_queue().read(ticks, records);
  return runtime::Access::state(records.device()).backend().kernel_times(ticks);
}

}  // namespace stoker
