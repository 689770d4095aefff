// The table of operations, and the functions that its element-wise rows give.

#include <algorithm>
#include <array>
#include <vector>

#include "ops/elementwise/evaluator.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

#define STOKER_ROW_NUMBER(name, ...) name##_row,
enum Row : std::size_t { STOKER_ELEMENTWISE_OPERATIONS(STOKER_ROW_NUMBER) };

/// A graph of one node. It is never destroyed, so static objects can use it at exit.
const Fused* fuse_row(Row row) {
  const Operation& operation = operations()[row];
  std::vector<Expr> inputs;
  inputs.reserve(operation.arity);
  while (inputs.size() < operation.arity) inputs.push_back(Expr::input(inputs.size()));
  return new Fused(Expr(operation, inputs), operation.arity, std::string(operation.name));
}

template <Row row>
Array run_row(std::span<const Operand> operands, const Options& options) {
  static const Fused* const fused = fuse_row(row);
  return fused->apply(operands, options);
}

const Array& array_operand(std::string_view name, const Operand& operand) {
  if (operand.array() == nullptr) bad_input("{}: an operand is a scalar; give an array", name);
  return *operand.array();
}

Array run_softmax(std::span<const Operand> operands, const Options& options) {
  return softmax(array_operand("softmax", operands[0]), options);
}

Array run_matmul(std::span<const Operand> operands, const Options& options) {
  return matmul(array_operand("matmul", operands[0]), array_operand("matmul", operands[1]),
                options);
}

#define STOKER_ROW(name, arity, rule, expression) \
  Operation{#name, arity, TypeRule::rule, expression, false, run_row<name##_row>},

// clang-format off
constexpr std::array operation_table{
    STOKER_ELEMENTWISE_OPERATIONS(STOKER_ROW)
    Operation{.name = "softmax", .arity = 1, .type_rule = TypeRule::floating, .takes_axis = true,
              .run = run_softmax},
    Operation{.name = "matmul", .arity = 2, .run = run_matmul},
};
// clang-format on

}  // namespace

#define STOKER_FUNCTIONS_1(name)                         \
  Array name(const Operand& x, const Options& options) { \
    return run_row<name##_row>({&x, 1}, options);        \
  }                                                      \
  Expr name(const Expr& x) { return {operation_table[name##_row], {x}}; }
#define STOKER_FUNCTIONS_2(name)                                           \
  Array name(const Operand& x, const Operand& y, const Options& options) { \
    return run_row<name##_row>(std::array{x, y}, options);                 \
  }                                                                        \
  Expr name(const Expr& x, const Expr& y) { return {operation_table[name##_row], {x, y}}; }
#define STOKER_FUNCTIONS(name, arity, ...) STOKER_FUNCTIONS_##arity(name)
STOKER_ELEMENTWISE_OPERATIONS(STOKER_FUNCTIONS)

std::span<const Operation> operations() { return operation_table; }

const Operation& operation(std::string_view name) {
  const auto* const found = std::ranges::find(operation_table, name, &Operation::name);
  if (found == operation_table.end()) {
    bad_input("there is no operation '{}'; choose from {}", name,
              join(operation_table, ", ", &Operation::name));
  }
  return *found;
}

Array Operation::apply(std::span<const Operand> operands, const Options& options) const {
  ops::check_operand_count(name, arity, operands.size());
  if (options.axis && !takes_axis) bad_input("{}: it takes no axis; leave it out", name);
  return run(operands, options);
}

}  // namespace stoker
