#pragma once

// Arrays to and from other libraries, by DLPack 1. Include its header yourself to look inside.
//
// CUDA memory is shared, and so is host memory with a device that has
// DeviceProperties::host_pointers. Libraries on the host know nothing of queues, so while one
// shares an allocation, each submission that uses it returns only when its work is done.

#include <cstdint>
#include <functional>
#include <optional>

#include "stoker/array.hpp"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace stoker {

#pragma GCC visibility push(default)

/// A `DLDevice`. The default is the host.
struct DlpackDevice {
  std::int32_t type = 1;
  std::int32_t id = 0;

  bool operator==(const DlpackDevice&) const = default;
};

enum class Copying { if_needed, always, never };

DlpackDevice dlpack_device(const Device& device);

/// Whether from_dlpack takes tensors from there: the host, or CUDA.
bool is_importable(DlpackDevice place);

/// The device of a tensor in CUDA memory, or nothing for the host's. Throws for any other.
std::optional<Device> device_of(DlpackDevice place);

/// The `stream` that a producer must order its work before, for from_dlpack to follow that work:
/// the default queue of the tensor's device. Nothing for the host.
std::optional<std::intptr_t> dlpack_stream(DlpackDevice place);

struct ImportOptions {
  /// By default the tensor's own. For the host that is best_device(), or if only another can share
  /// the memory and no copy is asked for, that one.
  std::optional<Device> device{};
  Copying copy = Copying::if_needed;
  /// Runs in place of the tensor's deleter, for a caller that must take a lock around that.
  std::function<void()> on_release{};
  /// `read_only` is for a tensor that must not be written to, but does not say so.
  Protection protection = Protection::read_write;
};

/// Takes the tensor, even if it throws. The deleter runs once the last handle is gone and the work
/// is done, possibly on Stoker's callback thread. A read-only tensor gives a read-only array.
Array from_dlpack(DLManagedTensorVersioned* tensor, const ImportOptions& options = {});
Array from_dlpack(DLManagedTensor* tensor, const ImportOptions& options = {});

/// Whether this is a host tensor that from_dlpack shares, or a view of one.
bool is_host_tensor(const Array& array);

struct ExportOptions {
  /// The consumer's `CUstream`, which is made to wait for the array's work. Nothing or 1 is the
  /// legacy default stream, 2 the per-thread one, and -1 leaves all ordering to the consumer.
  /// For the host there is none, and the call waits.
  std::optional<std::intptr_t> stream{};
  /// By default the array's own. Every array can go to the host.
  std::optional<DlpackDevice> device{};
  /// A view that runs backwards counts as needing a copy, since PyTorch cannot take one.
  Copying copy = Copying::if_needed;
};

/// The caller runs the deleter, from any thread. Work that the consumer has queued by then may go
/// on using the memory, and its stream need not exist any more.
DLManagedTensorVersioned* to_dlpack(const Array& array, const ExportOptions& options = {});
/// The form before DLPack 1, which has no flags, and so cannot share a read-only array.
DLManagedTensor* to_legacy_dlpack(const Array& array, const ExportOptions& options = {});

}  // namespace stoker

#pragma GCC visibility pop
