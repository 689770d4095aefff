#include "stoker/expr.hpp"

#include <algorithm>
#include <cstdint>

#include "ops/elementwise/evaluator.hpp"
#include "ops/elementwise/expr_node.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

/// Graphs are walked and destroyed by recursion.
constexpr std::size_t max_expr_depth = 1000;

}  // namespace

Expr Expr::input(std::size_t index) {
  if (index == SIZE_MAX) bad_input("Expr::input: the index is -1; inputs are numbered from 0");
  return Expr(std::make_shared<ops::ExprNode>(ops::ExprNode{.input = index, .arity = index + 1}));
}

Expr::Expr(const Scalar& constant)
    : node_(std::make_shared<ops::ExprNode>(ops::ExprNode{.constant = constant})) {}

Expr::Expr(const Operation& operation, const std::vector<Expr>& operands) {
  if (!operation.is_elementwise()) {
    bad_input("Expr: {} is not element-wise; apply it to the result of the Expr", operation.name);
  }
  ops::check_operand_count(operation.name, operation.arity, operands.size());
  ops::ExprNode node{.operation = &operation};
  for (const Expr& operand : operands) {
    node.operands.push_back(operand.node_);
    node.arity = std::max(node.arity, operand.node_->arity);
    node.depth = std::max(node.depth, operand.node_->depth + 1);
  }
  if (node.depth > max_expr_depth) {
    bad_input("Expr: operations nest at most {} deep; evaluate it in parts", max_expr_depth);
  }
  node_ = std::make_shared<ops::ExprNode>(std::move(node));
}

Fused::Fused(const Expr& result, std::optional<std::size_t> arity, std::string name) {
  const std::size_t needed = result.node_->arity;
  if (arity && *arity < needed) {
    bad_input("{}: the Expr reads input {} but takes only {} operands", name, needed - 1, *arity);
  }
  evaluator_ =
      std::make_shared<ops::Evaluator>(std::move(name), result.node_, arity.value_or(needed));
}

Array Fused::apply(std::span<const Operand> operands, const Options& options) const {
  return evaluator_->evaluate(operands, options);
}

}  // namespace stoker
