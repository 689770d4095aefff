// The element-wise rows of the table, and the functions that they give.

#include "ops/rows.hpp"

#include <array>
#include <vector>

#include "ops/elementwise/evaluator.hpp"
#include "ops/memo.hpp"
#include "stoker/making.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"
#include "support/no_frame.hpp"
#include "support/process.hpp"

namespace stoker {
namespace {

#define STOKER_ROW_NUMBER(name, ...) name##_row,
enum Row : std::size_t { STOKER_ELEMENTWISE_OPERATIONS(STOKER_ROW_NUMBER) astype_row };

/// A graph of one node.
Fused fuse_row(Row row, const Options& options = {}) {
  const Operation& operation = ops::elementwise_rows()[row];
  std::vector<Expr> inputs;
  inputs.reserve(operation.arity);
  while (inputs.size() < operation.arity) inputs.push_back(Expr::input(inputs.size()));
  return Fused(Expr(operation, inputs, options), operation.arity, std::string(operation.name));
}

template <Row row>
STOKER_NO_FRAME Array run_row(std::span<const Operand> operands, const Options& options) {
  if constexpr (row == isnan_row || row == isinf_row || row == isfinite_row) {
    // Every integer gives the same answer, so none need be read.
    const Array* const x = operands[0].array();
    if (x != nullptr && !x->is_null() && !is_float(x->dtype()) && options.out.is_null() &&
        !options.queue) {
      return full(x->device(), x->shape(), row == isfinite_row, DType::boolean, options);
    }
  }
  // It is never destroyed, so static objects can use it at exit.
  static const Fused* const fused = new Fused(fuse_row(row));
  return fused->apply(operands, options);
}

Array run_astype(std::span<const Operand> operands, const Options& options) {
  if (!options.dtype) bad_input("astype: it needs a dtype, such as float32");
  Options rest = options;
  rest.dtype.reset();
  return astype(operands[0], *options.dtype, rest);
}

Array run_copy(std::span<const Operand> operands, const Options& options) {
  return copy(ops::array_operand("copy", operands[0]), options);
}

#define STOKER_ROW(name, arity, rule, floats, integers) \
  Operation{#name, arity, 0, "", TypeRule::rule, floats, integers, run_row<name##_row>},

// clang-format off
constexpr std::array elementwise_table{
    STOKER_ELEMENTWISE_OPERATIONS(STOKER_ROW)
    Operation{"astype", 1, 0, "dtype", TypeRule::given, "x", "x", run_astype},
    Operation{.name = "copy", .arity = 1, .run = run_copy},
};
// clang-format on
#undef STOKER_ROW

}  // namespace

ops::Rows ops::elementwise_rows() { return elementwise_table; }

#define STOKER_FUNCTIONS_1(name)                         \
  Array name(const Operand& x, const Options& options) { \
    return run_row<name##_row>({&x, 1}, options);        \
  }                                                      \
  Expr name(const Expr& x) { return {elementwise_table[name##_row], {x}}; }
#define STOKER_FUNCTIONS_2(name)                                           \
  Array name(const Operand& x, const Operand& y, const Options& options) { \
    return run_row<name##_row>(std::array{x, y}, options);                 \
  }                                                                        \
  Expr name(const Expr& x, const Expr& y) { return {elementwise_table[name##_row], {x, y}}; }
#define STOKER_FUNCTIONS_3(name)                                                             \
  Array name(const Operand& x, const Operand& y, const Operand& z, const Options& options) { \
    return run_row<name##_row>(std::array{x, y, z}, options);                                \
  }                                                                                          \
  Expr name(const Expr& x, const Expr& y, const Expr& z) {                                   \
    return {elementwise_table[name##_row], {x, y, z}};                                       \
  }
#define STOKER_FUNCTIONS(name, arity, ...) STOKER_FUNCTIONS_##arity(name)
STOKER_ELEMENTWISE_OPERATIONS(STOKER_FUNCTIONS)

Array astype(const Operand& x, DType dtype, const Options& options) {
  if (const Array* const same = x.array(); same != nullptr && same->dtype() == dtype) {
    if (same->is_contiguous() || !options.out.is_null()) return copy(*same, options);
    // As for any other type, the result keeps the order of the axes.
    Options in_order = options;
    in_order.out =
        ops::Call("astype", {&x, 1}, options).new_result({&x, 1}, 0, same->shape(), dtype);
    return copy(*same, in_order);
  }
  const auto make = [&] { return fuse_row(astype_row, {.dtype = dtype}); };
  return immortal<ops::Memo<DType, Fused>>().get(dtype, make).apply({&x, 1}, options);
}

Expr astype(const Expr& x, DType dtype) {
  return {elementwise_table[astype_row], {x}, {.dtype = dtype}};
}

}  // namespace stoker
