#pragma once

#include <vector>

#include "backends/backend.hpp"
#include "backends/level_zero/context.hpp"

namespace stoker::level_zero {

/// Appends commands to a list of either kind. Level Zero orders nothing unless told, so the caller
/// adds the barriers.
class ListWriter {
 public:
  /// It must outlive the commands that it appends, if any has timestamps.
  ListWriter(const OpenDevice& device, ze_command_list_handle_t list)
      : device_(device), list_(list) {}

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
  /// Commands for which Intel's driver holds memory until the list is reset: 64 KiB for timestamps,
  /// and a block for the pattern of a fill.
  std::size_t commands_holding_memory = 0;

 private:
  using Operands = std::span<const backend::Operand>;

  void append(const backend::LaunchKernel& launch, Operands operands);
  void append(const backend::Copy& copy, Operands operands);
  void append(const backend::Fill& fill, Operands operands);
  void append(const backend::Prefetch& prefetch, Operands operands);
  void append(const backend::Barrier& barrier, Operands operands);

  void write_timestamps(ze_event_handle_t kernel, void* record);

  OpenDevice device_;
  ze_command_list_handle_t list_;
  std::unique_ptr<backend::Memory> scratch_;
};

}  // namespace stoker::level_zero
