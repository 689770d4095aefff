#include "runtime/queues/command.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"

namespace stoker::runtime {

backend::Operand operand_for(const Buffer& buffer) {
  backend::Operand operand;
  operand.set_memory(*Access::shared(buffer)->memory, buffer.offset(), buffer.size());
  return operand;
}

Use use_of(const Buffer& buffer, bool writes) {
  Allocation& block = *Access::shared(buffer);
  if (writes && block.protection == Protection::read_only) {
    bad_input("write: the buffer's memory is read-only; write to a copy of it");
  }
  return {&block.history, writes};
}

void Command::retain() {
  for (Use& use : uses) {
    if (use.history != nullptr && !use.subject) use.subject = use.history->subject.lock();
  }
}

void Command::add(const Buffer& buffer, bool writes) {
  add(operand_for(buffer), use_of(buffer, writes));
}

// The host's side is given as a pointer, so that OpenCL can leave it mapped.
Command host_copy(const Buffer& buffer, const void* host, Use owner, Location to) {
  Command command{.work = {backend::Copy{}}};
  if (to == Location::device) command.add(buffer, true);
  command.add({.kind = backend::Operand::Kind::pointer,
               .size = buffer.size(),
               .pointer = const_cast<void*>(host)},
              std::move(owner));
  if (to == Location::host) command.add(buffer, false);
  return command;
}

void check_buffer_on(const DeviceState& device, const Buffer& buffer, std::string_view operation) {
  if (!buffer) bad_input("{}: the buffer is a null handle", operation);
  if (Access::shared(buffer)->device != &device) {
    bad_input("{}: the buffer is on {} and the queue on {}; copy it over with Queue::copy",
              operation, buffer.device().id(), device.id());
  }
}

void check_runs_kernels(const Timeline& timeline, std::string_view operation) {
  if (timeline.options().copy_only) bad_input("{}: the queue is copy_only; use another", operation);
}

}  // namespace stoker::runtime
