#pragma once

#include <vector>

#include "backends/backend.hpp"
#include "backends/level_zero/context.hpp"

namespace stoker::level_zero {

/// Appends commands to a list of either kind. Level Zero orders nothing unless told, so the caller
/// adds the barriers.
class ListWriter {
 public:
  ListWriter(Context& context, ze_command_list_handle_t list) : context_(context), list_(list) {}

  ze_command_list_handle_t list() const { return list_; }

  void append(const backend::Command& command);
  void barrier();
  /// A barrier that signals an event.
  void signal(const PooledEvent& event);
  /// A barrier that waits for an event.
  void wait_for(const PooledEvent& event);
  void reset(const PooledEvent& event);

  /// Events that appended commands refer to, which must be kept until those have run.
  std::vector<PooledEvent> events_in_use;

 private:
  using Operands = std::span<const backend::Operand>;

  void append(const backend::LaunchKernel& launch, Operands operands);
  void append(const backend::Copy& copy, Operands operands);
  void append(const backend::Fill& fill, Operands operands);
  void append(const backend::Prefetch& prefetch, Operands operands);
  void append(const backend::Barrier& barrier, Operands operands);

  Context& context_;
  ze_command_list_handle_t list_;
};

}  // namespace stoker::level_zero
