#pragma once

#include <cstddef>
#include <memory>

#include "stoker/handle.hpp"
#include "stoker/launch.hpp"
#include "stoker/signature.hpp"

namespace stoker {

namespace runtime {
class ListState;
}  // namespace runtime

#pragma GCC visibility push(default)

struct CaptureOptions {
  /// Only the list's barriers and events order its commands, which may then overlap.
  bool unordered = false;
};

/// Work recorded by Queue::capture, which any queue of its device can run again and again. It keeps
/// its buffers alive. Runs of one list never overlap, and a change affects only later submissions.
/// Copies share the list, and any thread may submit or change it. Dropping it cancels no run.
class CommandList {
 public:
  /// Kernel launches, which are numbered from 0 in the order of capture.
  std::size_t launch_count() const;

  /// The kernel's parameter that set_argument would set.
  Parameter parameter(std::size_t launch, std::size_t index) const;

  /// Changes one argument of one launch, with the same checks as a launch.
  void set_argument(std::size_t launch, std::size_t index, const Argument& value) const;
  /// Changes the number of groups of one launch.
  void set_grid(std::size_t launch, const Extent& grid) const;
  /// Makes every command that uses `from`, or a part of it, use `to`, Array operations included.
  /// They must agree in size and alignment, and the list must not yet use `to`.
  void replace(const Buffer& from, const Buffer& to) const;

 private:
  friend runtime::Access;
  explicit CommandList(std::shared_ptr<runtime::ListState> state) : state_(std::move(state)) {}

  detail::Handle<runtime::ListState> state_;
};

}  // namespace stoker

#pragma GCC visibility pop
