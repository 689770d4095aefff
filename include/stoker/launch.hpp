#pragma once

#include <cstddef>
#include <vector>

#include "stoker/argument.hpp"
#include "stoker/event.hpp"
#include "stoker/extent.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// How to run a kernel. Give either `grid` or `global`; a size of 0 runs nothing. The queue takes
/// what it needs, so this may be changed or dropped once the call returns.
struct Launch {
  /// The number of groups. It needs `block`, unless the kernel fixes its own.
  Extent grid{};
  /// The exact number of work items. `block` must divide it; if not given, one that does is chosen.
  Extent global{};
  /// Work items in a group.
  Extent block{};
  /// CUDA's dynamic shared memory. Sizes over 48 KiB need nothing more.
  std::size_t shared_bytes = 0;
  /// Groups in a cluster. It must divide the grid.
  Extent cluster{};
  /// All groups run at once, so they can wait for each other.
  bool cooperative = false;
  /// The kernel may start before the one ahead of it ends, and waits with `griddepcontrol.wait`.
  /// Where the device cannot overlap them, it starts after.
  bool dependent = false;
  /// The queue waits for these first, as by Queue::wait_for.
  std::vector<Event> wait_for{};
  /// Buffers that the kernel reaches through pointers in device memory. They are ordered and kept
  /// alive like arguments, and count as written unless marked read_only().
  std::vector<Argument> indirect{};
  /// Receives the kernel's start and end, on each run of a list too; see read_timestamps. It has
  /// `timestamps_size` bytes, at a multiple of that. A launch of size 0 leaves it as it is.
  Buffer timestamps{};
  /// The kernel is right only for this grid and these arguments, so a list refuses to set others.
  bool specialised = false;
};

}  // namespace stoker

#pragma GCC visibility pop
