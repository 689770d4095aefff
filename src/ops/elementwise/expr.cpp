#include "stoker/expr.hpp"

#include <algorithm>
#include <cstdint>

#include "ops/elementwise/evaluator.hpp"
#include "ops/elementwise/expr_node.hpp"
#include "ops/rows.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

/// Graphs are walked and destroyed by recursion.
constexpr std::size_t max_expr_depth = 1000;

void check_node(const Operation& operation, std::size_t operands, const Options& options) {
  if (!operation.is_elementwise() && operation.run_fused == nullptr) {
    bad_input("Expr: {} is not element-wise; apply it to the result of the Expr", operation.name);
  }
  ops::check_usage(operation, operands, options);
  if (!options.out.is_null() || options.queue || !options.wait_for.empty()) {
    bad_input("Expr: {} takes no output, queue or events here; give them to Fused::apply",
              operation.name);
  }
  if (operation.type_rule == TypeRule::given && !options.dtype) {
    bad_input("Expr: {} needs a dtype, such as float32", operation.name);
  }
}

void check_not_reduction(const ops::ExprNode& node) {
  if (!node.is_reduction()) return;
  bad_input("Expr: {} can only be the last operation of a single result; evaluate it in parts",
            node.operation->name);
}

}  // namespace

Expr Expr::input(std::size_t index) {
  if (index == SIZE_MAX) bad_input("Expr::input: the index is -1; inputs are numbered from 0");
  return Expr(std::make_shared<ops::ExprNode>(ops::ExprNode{.input = index, .arity = index + 1}));
}

Expr::Expr(const Scalar& constant)
    : node_(std::make_shared<ops::ExprNode>(ops::ExprNode{.constant = constant})) {}

Expr::Expr(const Operation& operation, const std::vector<Expr>& operands, const Options& options) {
  check_node(operation, operands.size(), options);
  ops::ExprNode node{.operation = &operation};
  if (!operation.attributes.empty()) node.options = std::make_shared<Options>(options);
  for (const Expr& operand : operands) {
    check_not_reduction(*operand.node_);
    node.operands.push_back(operand.node_.shared());
    node.arity = std::max(node.arity, operand.node_->arity);
    node.depth = std::max(node.depth, operand.node_->depth + 1);
  }
  if (node.depth > max_expr_depth) {
    bad_input("Expr: operations nest at most {} deep; evaluate it in parts", max_expr_depth);
  }
  node_ = std::make_shared<ops::ExprNode>(std::move(node));
}

Fused::Fused(const Expr& result, std::optional<std::size_t> arity, std::string name)
    : Fused(std::vector{result}, arity, std::move(name)) {}

Fused::Fused(const std::vector<Expr>& results, std::optional<std::size_t> arity, std::string name) {
  if (results.empty()) bad_input("{}: there is no result; give at least one Expr", name);
  ops::ExprNodes roots;
  std::size_t needed = 0;
  for (const Expr& result : results) {
    if (results.size() > 1) check_not_reduction(*result.node_);
    roots.push_back(result.node_.shared());
    needed = std::max(needed, result.node_->arity);
  }
  if (arity && *arity < needed) {
    bad_input("{}: the Expr reads input {} but takes only {} operands", name, needed - 1, *arity);
  }
  if (roots[0]->is_reduction()) {
    ending_ = roots[0];
    roots = ending_->operands;
  }
  evaluator_ =
      std::make_shared<ops::Evaluator>(std::move(name), std::move(roots), arity.value_or(needed));
}

Array Fused::apply(std::span<const Operand> operands, const Options& options) const {
  if (!ending_) return evaluator_->evaluate(operands, options);
  // The attributes are the graph's, so those of the call would be ignored.
  ops::check_attributes(evaluator_->name(), options, "");
  Options merged = ending_->options ? *ending_->options : Options{};
  merged.out = options.out;
  merged.queue = options.queue;
  merged.wait_for = options.wait_for;
  return ending_->operation->run_fused(*evaluator_, operands, merged);
}

std::vector<Array> Fused::apply_all(std::span<const Operand> operands, std::span<const Array> outs,
                                    const Options& options) const {
  const std::string& name = evaluator_->name();
  const std::size_t count = ending_ ? 1 : evaluator_->result_count();
  if (!options.out.is_null())
    bad_input("{}: apply_all takes its outputs as a list, not as `out`", name);
  if (!outs.empty() && outs.size() != count) {
    bad_input("{}: it has {} results but {} outputs; give one for each", name, count, outs.size());
  }
  std::vector<Array> outputs(outs.begin(), outs.end());
  outputs.resize(count);
  Options first = options;
  first.out = outputs[0];
  if (count == 1) return {apply(operands, first)};
  return evaluator_->evaluate_all(operands, outputs, first);
}

}  // namespace stoker
