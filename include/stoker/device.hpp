#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/buffer.hpp"
#include "stoker/pool.hpp"
#include "stoker/properties.hpp"
#include "stoker/source.hpp"

namespace stoker {

namespace runtime {
class DeviceState;
}  // namespace runtime

#pragma GCC visibility push(default)

class Queue;

struct QueueOptions {
  /// Every submission returns only when its work is done.
  bool synchronous = false;
  /// The queue takes no kernels or lists, and runs on a copy engine where one can be chosen.
  bool copy_only = false;
};

/// A handle to a device, which lasts as long as the process. Like every class in the runtime, it
/// may be used from any thread.
class Device {
 public:
  bool operator==(const Device&) const = default;

  /// "cuda:0" or "opencl:1". `cuda:N` is CUDA's own ordinal.
  const std::string& id() const;
  std::string_view backend() const;
  const DeviceProperties& properties() const;
  /// OpenCL drivers do not tell, so there it is the total less what Stoker holds.
  std::size_t free_memory() const;
  /// The tiles of a Level Zero device, each a device of its own, with ids like "level_zero:0.1".
  std::vector<Device> sub_devices() const;
  /// Whether the back end takes this language.
  bool accepts(Language language) const;

  /// The default queue, where Array operations go. Inside a capture, the capturing queue.
  Queue queue() const;
  /// Changes the default queue for every thread, and keeps it alive. It does not wait: buffers
  /// order the work on the new queue after that on the old.
  void set_queue(const Queue& queue) const;
  Queue create_queue(const QueueOptions& options = {}) const;
  /// Waits for all of Stoker's queues on this device.
  void wait() const;

  /// Uninitialised memory that no work is using. Queue::allocate reuses memory sooner.
  Buffer allocate(std::size_t size, const AllocationOptions& options = {}) const;
  Pool pool(MemoryKind kind = MemoryKind::device) const;

  /// The driver's handles, which last as long as the process. Do not release them.
  NativeDevice native() const;
  /// Submits to the caller's `CUstream` (null is the default stream), in-order `cl_command_queue`
  /// or immediate Level Zero command list, which must outlive the Queue, its copies, and any work
  /// held back behind a HostEvent or an event of another back end.
  Queue adopt_queue(void* native, const QueueOptions& options = {}) const;
  /// Wraps the caller's memory. `on_release` runs once the last handle is gone and the work is
  /// done, possibly on Stoker's callback thread. It does not run if this call throws.
  Buffer adopt_memory(NativeMemory memory, std::size_t size, std::function<void()> on_release = {},
                      Protection protection = Protection::read_write) const;

 private:
  friend runtime::Access;
  explicit Device(runtime::DeviceState& state) : state_(&state) {}

  runtime::DeviceState* state_;
};

/// Every installed driver, and an entry with a `problem` for each back end that has none.
std::vector<Driver> drivers();

/// Every device, best first.
std::vector<Device> devices();

/// The device that STOKER_DEVICE names, or else the first of devices().
Device best_device();

/// A device by id ("cuda:0"), or the best of a back end ("opencl"), a type ("gpu") or a vendor
/// ("nvidia").
Device device(std::string_view name);

struct DeviceFilter {
  std::string backend{};
  std::optional<DeviceType> type{};
  std::string vendor{};  ///< Any part of the vendor's name, in any case.
};

/// The best device that has all that the filter gives.
Device best_device(const DeviceFilter& filter);

/// The device that works in the caller's context, which must last until the process ends.
Device adopt_context(std::string_view backend, NativeDevice native);

/// Waits for every device.
void synchronize();

/// Limits the threads that one large transfer uses, the caller's included. 0 restores the default.
void set_thread_limit(unsigned threads);

}  // namespace stoker

#pragma GCC visibility pop

template <>
struct std::hash<stoker::Device> {
  std::size_t operator()(const stoker::Device& device) const noexcept {
    return std::hash<const void*>{}(&device.properties());
  }
};
