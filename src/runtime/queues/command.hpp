#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "backends/command.hpp"
#include "runtime/queues/history.hpp"
#include "stoker/buffer.hpp"

namespace stoker::runtime {

struct KernelState;

/// Something that a command needs kept alive, and ordered against other queues.
struct Use {
  History* history = nullptr;  ///< Null for a value.
  bool writes = false;
  /// Set by Command::retain. Until then the caller's handle keeps the thing alive.
  std::shared_ptr<void> subject{};

  bool operator==(const Use&) const = default;
};

/// A back end's command, with what the runtime knows about its operands.
struct Command {
  backend::Command work;
  /// One for each operand, and then any others.
  std::vector<Use> uses{};
  /// Of a launch. Its module is among the uses.
  const KernelState* kernel = nullptr;
  bool specialised = false;
  bool has_struct = false;
  /// How many of a launch's indirect operands, the last ones, find_pointees() added.
  std::uint32_t pointees = 0;

  void add(backend::Operand operand, Use use = {}) {
    work.operands.push_back(std::move(operand));
    uses.push_back(std::move(use));
  }
  /// Adds a buffer as the next operand. The caller holds it until the command is submitted.
  void add(const Buffer& buffer, bool writes);
  void add(Buffer&& buffer, bool writes) = delete;

  /// Takes a share of all that it uses, for a command that is kept.
  void retain();
};

backend::Operand operand_for(const Buffer& buffer);
Use use_of(const Buffer& buffer, bool writes);

/// A copy of the whole buffer to or from the host's memory. `owner` is empty for the caller's own.
Command host_copy(const Buffer& buffer, const void* host, Use owner, Location to);

/// Throws unless the buffer is a live handle on `device`.
void check_buffer_on(const DeviceState& device, const Buffer& buffer, std::string_view operation);

/// Throws for a queue that only copies.
void check_runs_kernels(const Timeline& timeline, std::string_view operation);

}  // namespace stoker::runtime
