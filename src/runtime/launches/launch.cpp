#include "runtime/launches/launch.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/launches/arguments.hpp"
#include "runtime/launches/geometry.hpp"
#include "runtime/launches/pointees.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"

namespace stoker {

backend::LaunchKernel& runtime::start_launch(const Queue& queue, LaunchCommand& command,
                                             const KernelState& kernel, bool specialised) {
  Timeline& timeline = Access::state(queue);
  check_runs_kernels(timeline, "launch");
  if (&kernel.module->device != &timeline.device()) {
    bad_input("launch of {}: the kernel was built for {}, and the queue is on {}",
              kernel.signature->name, kernel.module->device.id(), timeline.device().id());
  }
  const std::size_t count = kernel.signature->parameters.size();
  command.work.operands.resize(count);
  while (command.uses.size() < count) command.uses.emplace_back();
  command.kernel = &kernel;
  command.specialised = specialised;
  command.has_struct = false;
  command.pointees = 0;
  return std::get<backend::LaunchKernel>(command.work.action);
}

void runtime::add_indirect(Command& command, const Argument& memory) {
  command.add(backend::Operand{});
  bind_indirect(command, command.uses.size() - 1, memory);
}

void runtime::complete_launch(const Queue& queue, Command& command, const Launch& launch) {
  for (const Argument& memory : launch.indirect) add_indirect(command, memory);
  if (launch.timestamps) add_timestamps(command, launch.timestamps);
  if (command.has_struct) find_pointees(command);
  command.uses.emplace_back().history = &command.kernel->module->history;
  check_local_memory(*command.kernel, command.work);
  for (const Event& event : launch.wait_for) queue.wait_for(event);
}

void Queue::launch(const Kernel& kernel, const Launch& launch,
                   std::span<const Argument> arguments) const {
  const runtime::KernelState& state = *runtime::Access::shared(kernel);
  const Signature& signature = *state.signature;
  if (arguments.size() != signature.parameters.size()) {
    bad_input("launch of {}: it takes {} arguments, but got {}", to_string(signature),
              signature.parameters.size(), arguments.size());
  }
  const Recycled<runtime::LaunchCommand> command;
  backend::LaunchKernel& geometry = start_launch(*this, *command, state, launch.specialised);
  // In place, since a copy would wait for the stores that made the original.
  new (&geometry) backend::LaunchKernel(resolve_geometry(state, launch));
  bind_arguments(*command, arguments);
  finish_launch(*this, *command, launch);
}

}  // namespace stoker
