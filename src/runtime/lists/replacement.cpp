#include "runtime/lists/replacement.hpp"

#include <algorithm>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::runtime {
namespace {

using backend::Operand;

bool touches(const Operand& operand, const Buffer& buffer) {
  return operand.memory == Access::shared(buffer)->memory.get() &&
         operand.offset < buffer.offset() + buffer.size() &&
         buffer.offset() < operand.offset + operand.size;
}

// Kernels may have been chosen for the alignment of their operands, up to the widest vector.
std::size_t misalignment(const Buffer& buffer) {
  if (buffer.address() == nullptr) return buffer.offset() % buffer.device().properties().alignment;
  return address_of(buffer.address()) % backend::local_alignment;
}

}  // namespace

Replacement::Replacement(Buffer from, Buffer to) : from_(std::move(from)), to_(std::move(to)) {
  if (from_.size() != to_.size()) {
    bad_input("replace: the buffers have {} and {} bytes", from_.size(), to_.size());
  }
  if (misalignment(from_) != misalignment(to_)) {
    bad_input("replace: the buffers differ in alignment, at offsets {} and {}; capture again",
              from_.offset(), to_.offset());
  }
}

bool Replacement::changes_nothing() const {
  return from_.size() == 0 ||
         (Access::shared(from_) == Access::shared(to_) && from_.offset() == to_.offset());
}

Operand Replacement::moved(const Operand& operand) const {
  // A raw pointer, or an Array with no address, stands for the rest of its allocation. That is
  // the buffer's only if the buffer is all that the pool was asked for.
  const Allocation& allocation = *Access::shared(from_);
  const std::size_t end = std::min(operand.offset + operand.size, allocation.requested_end);
  if (operand.offset < from_.offset() || end > from_.offset() + from_.size()) {
    bad_input(
        "replace: a command uses more of the allocation than this buffer; replace the "
        "buffer that it is part of");
  }
  const std::size_t skipped = operand.offset - from_.offset();
  return operand_for(to_.sub(skipped, std::min(operand.size, to_.size() - skipped)));
}

Buffer Replacement::moved(const Buffer& buffer) const {
  const auto within = [&](std::size_t offset) {
    return std::clamp(offset, from_.offset(), from_.offset() + from_.size()) - from_.offset();
  };
  const std::size_t start = within(buffer.offset());
  return to_.sub(start, within(buffer.offset() + buffer.size()) - start);
}

std::optional<Command> Replacement::apply(const Command& command) const {
  const auto* launch = std::get_if<backend::LaunchKernel>(&command.work.action);
  std::optional<Command> changed;
  for (std::size_t index = 0; index < command.work.operands.size(); ++index) {
    const Operand& operand = command.work.operands[index];
    // Operations decide at capture whether their operands overlap.
    if (touches(operand, to_)) {
      bad_input(
          "replace: the list already uses the new buffer; go through a third one to swap two");
    }
    if (!touches(operand, from_)) continue;
    if (launch != nullptr && index >= launch->argument_count &&
        index - launch->argument_count < launch->indirect(command.work.operands).size()) {
      bad_input("replace: a kernel reaches this buffer through a stored pointer; capture again");
    }
    if (!changed) changed = command;
    changed->work.operands[index] = moved(operand);
    changed->uses[index] = use_of(to_, command.uses[index].writes);
  }
  return changed;
}

}  // namespace stoker::runtime
