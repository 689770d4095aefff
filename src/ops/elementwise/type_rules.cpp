#include "ops/elementwise/type_rules.hpp"

#include <optional>

#include "ops/types.hpp"
#include "support/text.hpp"

namespace stoker::ops {
namespace {

/// The promotion of those operands that are weak, or of the others, each seen through `adjust`.
std::optional<DType> promote_some(std::span<const ValueType> operands, bool weak,
                                  DType (*adjust)(DType) = nullptr) {
  std::optional<DType> common;
  for (const ValueType& operand : operands) {
    if (operand.weak != weak) continue;
    const DType dtype = adjust != nullptr ? adjust(operand.dtype) : operand.dtype;
    common = promote_types(common.value_or(dtype), dtype);
  }
  return common;
}

ValueType apply_rule(TypeRule rule, std::span<const ValueType> operands) {
  const std::optional<DType> strong = promote_some(operands, false);
  const DType weak = promote_some(operands, true).value_or(DType::boolean);
  DType dtype = strong ? promote_weak(*strong, weak) : weak;
  if (rule == TypeRule::arithmetic && dtype == DType::boolean) dtype = DType::int8;
  if (rule == TypeRule::quotient && !is_float(dtype)) dtype = DType::float64;
  if (rule == TypeRule::floating && !is_float(dtype)) {
    // int8 with uint8 gives float16, though the two promote to int16.
    dtype = dtype == strong ? *promote_some(operands, false, float_for) : DType::float64;
  }
  return {dtype, !strong};
}

}  // namespace

ValueType type_of(const Operand& operand) {
  if (operand.array() != nullptr) return {operand.array()->dtype()};
  return {default_type(operand.scalar()), true};
}

ValueType working_type(const ExprNode& node, std::span<const ValueType> operands,
                       DType widest_float) {
  const Operation& operation = *node.operation;
  const TypeRule rule = operation.type_rule;
  ValueType type = apply_rule(rule, operands.subspan(rule == TypeRule::choice ? 1 : 0));
  if (rule == TypeRule::logical) type.dtype = DType::boolean;
  if (rule == TypeRule::given) type = {*node.options->dtype};
  if (rule == TypeRule::choice && !operands[0].weak) type.weak = false;
  // Scalars combine in full precision, as Python's do, where the device has it.
  if (type.weak && type.dtype == DType::float64) type.dtype = widest_float;

  const bool has_code =
      !(is_float(type.dtype) ? operation.float_code : operation.integer_code).empty();
  if (!has_code || (rule == TypeRule::numeric && type.dtype == DType::boolean)) {
    bad<TypeError>(
        "{}: it does not take {}; convert the operands with astype", operation.name,
        join(operands, " with ", [](const ValueType& each) { return name_of(each.dtype); }));
  }
  return type;
}

}  // namespace stoker::ops
