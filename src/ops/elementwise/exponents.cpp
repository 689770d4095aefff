#include "ops/elementwise/exponents.hpp"

#include <fmt/core.h>

#include "runtime/faults/faults.hpp"

namespace stoker::ops {
namespace {

std::string negative_power_fault(const runtime::FaultValues& values) {
  return fmt::format(
      "pow: integers cannot have the negative power {}; give a float base or exponent", values[0]);
}

}  // namespace

void check_exponents(const Call& call, const TypedProgram& program,
                     std::span<const Operand> operands, const Array& result) {
  for (const auto& exponent : program.exponent_evaluators) {
    const Queue& queue = call.queue();
    const Array least = exponent->program(call, operands).arrays.empty()
                            ? exponent->evaluate(operands, {.queue = queue})
                            : operation("min").run_fused(*exponent, operands, {.queue = queue});
    const Kernel& kernel = builtin_kernel(call.device(), "elementwise/exponent.cl",
                                          "check_exponent", least.dtype(), {});
    const Array& heard_by = call.out().is_null() ? result : call.out();
    runtime::launch_with_fault_record(
        queue, heard_by.buffer(), negative_power_fault, [&](const Buffer& faults) {
          queue.launch(kernel, {.grid = {1}, .block = {1}}, least.buffer(), faults);
        });
    queue.barrier();  // The program may overwrite the exponents.
  }
}

}  // namespace stoker::ops
