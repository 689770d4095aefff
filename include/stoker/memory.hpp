#pragma once

#include <cstddef>

namespace stoker {

#pragma GCC visibility push(default)

enum class MemoryKind {
  device,  ///< Fastest for kernels. The host reaches it by copying.
  host,    ///< Pinned host memory, which kernels and copies reach over the bus.
  shared,  ///< Moves to the side that uses it.
};

struct AllocationOptions {
  MemoryKind kind = MemoryKind::device;
  /// A power of two. Every allocation already has DeviceProperties::alignment.
  std::size_t alignment = 0;
  /// A hint that the memory is streamed through and need not be cached.
  bool uncached = false;
  /// Insists on an address. It matters on discrete OpenCL devices, where other buffers have none.
  bool addressable = false;

  bool operator==(const AllocationOptions&) const = default;
};

/// Hints about shared memory. They never change a result.
enum class Advice { normal, read_mostly, prefer_device, prefer_host };

enum class Location { device, host };

/// What Stoker may do with a caller's memory.
enum class Protection {
  read_write,
  read_only,  ///< Copies, fills and kernels that might write to it are refused.
};

/// A driver's name for memory: an address, or a `cl_mem` as `handle`. It owns nothing.
struct NativeMemory {
  void* address = nullptr;
  void* handle = nullptr;
};

/// A driver's name for a device: a `CUcontext` alone, or OpenCL's or Level Zero's two handles. It
/// owns nothing.
struct NativeDevice {
  void* context = nullptr;
  void* device = nullptr;

  bool operator==(const NativeDevice&) const = default;
};

}  // namespace stoker

#pragma GCC visibility pop
