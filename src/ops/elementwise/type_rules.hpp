#pragma once

#include <span>

#include "ops/elementwise/expr_node.hpp"

namespace stoker::ops {

struct ValueType {
  DType dtype = DType::float64;
  /// It comes from scalars alone, so only its kind has a say in the type of what uses it.
  bool weak = false;
};

/// The type that a node's TypeRule has it compute in. Throws if it does not take these types.
ValueType working_type(const ExprNode& node, std::span<const ValueType> operands,
                       DType widest_float);

ValueType type_of(const Operand& operand);

constexpr bool gives_bool(TypeRule rule) {
  return rule == TypeRule::predicate || rule == TypeRule::comparison;
}

}  // namespace stoker::ops
