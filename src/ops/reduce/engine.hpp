#pragma once

// The one engine behind every reduction. Its input is an expression, of which a plain array is the
// simplest.

#include <span>

#include "ops/elementwise/evaluator.hpp"
#include "ops/reduce/plan.hpp"

namespace stoker::ops {

/// It mirrors the list in kernels/reduce/state.h.
enum class Kind { sum, squares, moments, product, least, greatest, first_least, first_greatest };

/// What is reduced.
struct ReductionInput {
  const Call& call;
  const TypedProgram& program;
  std::span<const Operand> operands;
  Shape shape;
  AxisSet axes;
};

/// What is done with it.
struct Reduction {
  Kind kind = Kind::sum;
  /// The expression's values are converted to this first.
  DType value = DType::float32;
  /// A sum of floats is divided by this, and with `root` its square root is then taken.
  double divisor = 1;
  bool root = false;
};

/// Queues the kernels. `result` is contiguous, not empty, and apart from the operands.
void reduce(const ReductionInput& input, const Reduction& reduction, const Array& result);

}  // namespace stoker::ops
