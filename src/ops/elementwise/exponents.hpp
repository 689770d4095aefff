#pragma once

// NumPy refuses a negative power of an integer. A Program's own kernel cannot look for one, since
// it also computes with lanes that hold no element, so those exponents get a pass of their own.

#include "ops/elementwise/evaluator.hpp"

namespace stoker::ops {

/// Queues the checks of Program::exponents, which must not be empty arrays. Call it before queuing
/// the program. A negative one is a fault in the caller's output, or else in `result`.
void check_exponents(const Call& call, const TypedProgram& program,
                     std::span<const Operand> operands, const Array& result);

}  // namespace stoker::ops
