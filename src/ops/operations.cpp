// The table of operations.

#include <algorithm>
#include <array>
#include <vector>

#include "ops/rows.hpp"
#include "ops/usage.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

constexpr auto other_names = std::to_array<OtherName>({
    {"absolute", "abs"},
    {"amax", "max"},
    {"amin", "min"},
    {"arccos", "acos"},
    {"arccosh", "acosh"},
    {"arcsin", "asin"},
    {"arcsinh", "asinh"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arctanh", "atanh"},
    {"around", "round"},
    {"bitwise_not", "bitwise_invert"},
    {"concat", "concatenate"},
    {"conjugate", "conj"},
    {"cumulative_sum", "cumsum"},
    {"invert", "bitwise_invert"},
    {"left_shift", "bitwise_left_shift"},
    {"mod", "remainder"},
    {"permute_dims", "transpose"},
    {"power", "pow"},
    {"right_shift", "bitwise_right_shift"},
    {"true_divide", "divide"},
});

constexpr auto summaries = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"arange", "Evenly spaced values. The operands are stop, or start, stop and step."},
    {"argsort", "The int64 indices that sort would take."},
    {"astype", "A copy with another type. Integers wrap, and floats are cut toward zero."},
    {"clear", "Sets every element to zero."},
    {"compress", "The slices of the second operand at which the first, a mask, is not zero."},
    {"concatenate", "Joins arrays along an axis, by default the first, in their common type."},
    {"contains", "Whether the first operand holds the second, as a bool of shape ()."},
    {"copy", "A contiguous array with its own storage."},
    {"cumsum", "Running sums along an axis, or with none, of the flattened array."},
    {"extract", "The elements of the second operand at which the first, a mask, is not zero."},
    {"eye", "A matrix with ones on a diagonal. The operands are rows, columns and diagonal."},
    {"fill", "Sets every element of the first operand to the second."},
    {"flatnonzero", "The int64 positions, in C order, of the elements that are not zero."},
    {"full", "An array of one value."},
    {"log_softmax", "The logarithm of softmax, which stays finite where that underflows."},
    {"matmul", "The matrix product, or activation(alpha * (a @ b) + beta * out + bias)."},
    {"matrix_transpose", "A copy with the last two axes swapped."},
    {"nonzero", "The coordinates of the elements that are not zero, with a row for each axis."},
    {"normal", "Random floats with mean 0 and variance 1."},
    {"ones", "An array of ones."},
    {"scatter_add",
     "A copy of an array, with values added at indices; the operands are those three."},
    {"softmax", "exp(x - max(x)) / sum(exp(x - max(x))) along an axis, by default the last."},
    {"sort", "A stable sort along an axis, by default the last. NaN comes last."},
    {"take", "The elements of the first operand at the indices in the second."},
    {"transpose", "A copy with the axes reversed, or in the order given."},
    {"uniform", "Random floats in [0, 1), which for one seed are the same on every device."},
    {"zeros", "An array of zeros."},
});

std::vector<Operation> gather_rows() {
  constexpr std::array groups{
      ops::elementwise_rows, ops::making_rows, ops::reduction_rows,
      ops::query_rows,       ops::linalg_rows,
  };
  std::vector<Operation> table;
  for (const auto group : groups) std::ranges::copy(group(), std::back_inserter(table));
  for (Operation& row : table) {
    const auto* const found =
        std::ranges::find(summaries, row.name, [](const auto& each) { return each.first; });
    if (found != summaries.end()) row.summary = found->second;
  }
  return table;
}

}  // namespace

std::span<const Operation> operations() {
  // It is never destroyed, so static objects can use it at exit.
  static const auto* const table = new std::vector(gather_rows());
  return *table;
}

std::span<const OtherName> other_operation_names() { return other_names; }

const Operation& operation(std::string_view name) {
  const auto* const other =
      std::ranges::find(other_names, name, [](const auto& names) { return names.first; });
  if (other != other_names.end()) name = other->second;
  const auto found = std::ranges::find(operations(), name, &Operation::name);
  if (found == operations().end()) {
    bad_input("there is no operation '{}'; choose from {}", name,
              join(operations(), ", ", &Operation::name));
  }
  return *found;
}

bool Operation::takes(std::string_view attribute) const { return has_item(attributes, attribute); }

Array Operation::apply(std::span<const Operand> operands, const Options& options) const {
  ops::check_usage(*this, operands.size(), options);
  return run(operands, options);
}

}  // namespace stoker
