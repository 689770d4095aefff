// The table of operations.

#include <algorithm>
#include <array>
#include <vector>

#include "ops/rows.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

/// NumPy's other names for operations, and theirs in the table.
constexpr auto other_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"absolute", "abs"},
    {"arccos", "acos"},
    {"arccosh", "acosh"},
    {"arcsin", "asin"},
    {"arcsinh", "asinh"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arctanh", "atanh"},
    {"around", "round"},
    {"bitwise_not", "bitwise_invert"},
    {"conjugate", "conj"},
    {"invert", "bitwise_invert"},
    {"left_shift", "bitwise_left_shift"},
    {"mod", "remainder"},
    {"power", "pow"},
    {"right_shift", "bitwise_right_shift"},
    {"true_divide", "divide"},
});

std::vector<Operation> gather_rows() {
  constexpr std::array groups{
      ops::elementwise_rows, ops::making_rows, ops::reduction_rows,
      ops::query_rows,       ops::linalg_rows,
  };
  std::vector<Operation> table;
  for (const auto group : groups) std::ranges::copy(group(), std::back_inserter(table));
  return table;
}

}  // namespace

std::span<const Operation> operations() {
  // It is never destroyed, so static objects can use it at exit.
  static const auto* const table = new std::vector(gather_rows());
  return *table;
}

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

bool Operation::takes(std::string_view attribute) const {
  return fmt::format(" {} ", attributes).find(fmt::format(" {} ", attribute)) != std::string::npos;
}

Array Operation::apply(std::span<const Operand> operands, const Options& options) const {
  ops::check_usage(*this, operands.size(), options);
  return run(operands, options);
}

namespace ops {

void check_operand_count(std::string_view name, std::size_t arity, std::size_t given) {
  if (given == arity) return;
  bad_input("{}: it takes {} operand{}, not {}", name, arity, arity == 1 ? "" : "s", given);
}

void check_usage(const Operation& operation, std::size_t operands, const Options& options) {
  const std::size_t least = operation.arity;
  const std::size_t more = operation.optional_operands;
  if (more == 0) check_operand_count(operation.name, least, operands);
  if (operands < least || operands - least > more) {
    bad_input("{}: it takes {} {} operands, not {}", operation.name, least,
              more == SIZE_MAX ? "or more" : fmt::format("to {}", least + more), operands);
  }
  for (const Attribute& attribute : attributes()) {
    if (attribute.is_set(options) && !operation.takes(attribute.name)) {
      bad_input("{}: it takes no {}; leave it out", operation.name, attribute.name);
    }
  }
}

const Array& array_operand(std::string_view name, const Operand& operand) {
  if (operand.array() == nullptr) bad_input("{}: an operand is a scalar; give an array", name);
  return *operand.array();
}

const Scalar& scalar_operand(std::string_view name, const Operand& operand) {
  if (operand.array() != nullptr) bad_input("{}: an operand is an array; give a number", name);
  return operand.scalar();
}

}  // namespace ops
}  // namespace stoker
