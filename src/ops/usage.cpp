#include "ops/usage.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::ops {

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
  check_attributes(operation.name, options, operation.attributes);
}

void check_attributes(std::string_view name, const Options& options,
                      std::optional<std::string_view> taken) {
  if (!has_attributes(options)) return;
  if (!taken) {
    const auto row = std::ranges::find(operations(), name, &Operation::name);
    taken = row == operations().end() ? "" : row->attributes;
  }
  for (const Attribute& attribute : attributes()) {
    if (attribute.is_set(options) && !has_item(*taken, attribute.name)) {
      bad_input("{}: it takes no {}; leave it out{}", name, attribute.name,
                attribute.name == "dtype" ? ", and convert an operand with astype" : "");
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

}  // namespace stoker::ops
