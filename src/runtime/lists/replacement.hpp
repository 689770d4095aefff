#pragma once

#include <optional>

#include "runtime/queues/command.hpp"

namespace stoker::runtime {

/// Moves recorded commands from one buffer to another, refusing wherever the result could differ
/// from capturing them again.
class Replacement {
 public:
  Replacement(Buffer from, Buffer to);

  bool changes_nothing() const;

  /// The changed command, or nothing if it does not use the buffer.
  std::optional<Command> apply(const Command& command) const;
  /// Where the part of a buffer that overlaps the old one goes.
  Buffer moved(const Buffer& buffer) const;

 private:
  backend::Operand moved(const backend::Operand& operand) const;

  Buffer from_;
  Buffer to_;
};

}  // namespace stoker::runtime
