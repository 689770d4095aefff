#include "runtime/launches/launch.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/launches/arguments.hpp"
#include "runtime/launches/geometry.hpp"
#include "runtime/launches/pointees.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"

namespace stoker {

void runtime::start_launch(const Queue& queue, Command& command, const Launch& launch) {
  Timeline& timeline = Access::state(queue);
  const KernelState& kernel = *command.kernel;
  check_runs_kernels(timeline, "launch");
  if (&kernel.module->device != &timeline.device()) {
    bad_input("launch of {}: the kernel was built for {}, and the queue is on {}",
              kernel.signature->name, kernel.module->device.id(), timeline.device().id());
  }
  const std::size_t count = kernel.signature->parameters.size();
  command.work.operands.reserve(count + launch.indirect.size());
  command.work.operands.resize(count);
  command.uses.reserve(count + launch.indirect.size() + 2);
  command.uses.resize(count);
}

void runtime::add_indirect(Command& command, const Argument& memory) {
  command.add(backend::Operand{});
  bind_indirect(command, command.uses.size() - 1, memory);
}

void runtime::finish_launch(const Queue& queue, Command&& command, const Launch& launch) {
  for (const Argument& memory : launch.indirect) add_indirect(command, memory);
  if (launch.timestamps) add_timestamps(command, launch.timestamps);
  if (command.has_struct) find_pointees(command);
  command.uses.push_back({&command.kernel->module->history});
  check_local_memory(*command.kernel, command.work);
  for (const Event& event : launch.wait_for) queue.wait_for(event);
  submit(Access::state(queue), std::move(command));
}

void Queue::launch(const Kernel& kernel, const Launch& launch,
                   std::span<const Argument> arguments) const {
  const runtime::KernelState& state = *runtime::Access::shared(kernel);
  const Signature& signature = *state.signature;
  if (arguments.size() != signature.parameters.size()) {
    bad_input("launch of {}: it takes {} arguments, but got {}", to_string(signature),
              signature.parameters.size(), arguments.size());
  }
  runtime::Command command{.work = {resolve_geometry(state, launch)},
                           .kernel = &state,
                           .specialised = launch.specialised};
  start_launch(*this, command, launch);
  std::size_t index = 0;
  for (const Argument& argument : arguments) bind_argument(command, index++, argument);
  finish_launch(*this, std::move(command), launch);
}

}  // namespace stoker
