#include "runtime/launches/pointees.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/modules/module_state.hpp"
#include "support/numbers.hpp"

namespace stoker::runtime {
namespace {

using backend::Operand;

// It spares small integers and most floats a search. Intel's GPUs have addresses at the top.
bool could_be_address(std::uintptr_t word) {
  const std::uintptr_t magnitude = std::min(word, ~word);
  return magnitude >= 64 * kib && magnitude >> 56 == 0;
}

bool holds_address(const Operand& operand, std::uintptr_t word) {
  if (operand.kind != Operand::Kind::memory) return false;
  const void* const start = pointer_of(operand);
  return start != nullptr && word - address_of(start) < operand.size;
}

// `end` is where the launch's indirect operands end.
void add_pointee(Command& launch, std::size_t end, std::uintptr_t word) {
  std::vector<Operand>& operands = launch.work.operands;
  const auto insert = [&](Operand operand, Use use) {
    operands.insert(operands.begin() + static_cast<std::ptrdiff_t>(end), std::move(operand));
    launch.uses.insert(launch.uses.begin() + static_cast<std::ptrdiff_t>(end), std::move(use));
    ++launch.pointees;
  };
  // What the launch already names keeps the access that it was given.
  for (std::size_t index = end; index-- > 0;) {
    if (!holds_address(operands[index], word)) continue;
    const bool is_argument = index < launch.kernel->signature->parameters.size();
    if (is_argument) insert(operands[index], launch.uses[index]);
    return;
  }
  const ModuleState& module = *launch.kernel->module;
  if (module.is_builtin) return;
  if (const Buffer found = module.device.find_buffer(reinterpret_cast<const void*>(word))) {
    Use use = use_of(found, !found.is_read_only());
    use.subject = Access::shared(found);  // The caller need not hold it.
    insert(operand_for(found), std::move(use));
  }
}

}  // namespace

void find_pointees(Command& launch) {
  // A built-in kernel names all its memory, but a list must know which addresses it cannot change.
  if (launch.kernel->module->is_builtin && Capture::current() == nullptr) return;

  const auto& action = std::get<backend::LaunchKernel>(launch.work.action);
  std::vector<Operand>& operands = launch.work.operands;
  const std::size_t first = operands.size() - (action.timestamps ? 1 : 0) - launch.pointees;
  const auto drop_old = [&](auto& all) {
    const auto from = all.begin() + static_cast<std::ptrdiff_t>(first);
    all.erase(from, from + static_cast<std::ptrdiff_t>(launch.pointees));
  };
  drop_old(operands);
  drop_old(launch.uses);
  launch.pointees = 0;

  for (std::size_t index = 0; index < action.argument_count; ++index) {
    if (operands[index].kind != Operand::Kind::value) continue;
    std::uintptr_t word = 0;
    for (std::size_t at = 0; at + sizeof word <= operands[index].value.size(); at += sizeof word) {
      std::memcpy(&word, operands[index].value.data() + at, sizeof word);
      if (could_be_address(word)) add_pointee(launch, first + launch.pointees, word);
    }
  }
}

}  // namespace stoker::runtime
