// The rows of the table for query.hpp.

#include <array>

#include "ops/rows.hpp"
#include "stoker/query.hpp"

namespace stoker::ops {
namespace {

Array run_scatter_add(std::span<const Operand> operands, const Options& options) {
  return scatter_add(array_operand("scatter_add", operands[0]),
                     array_operand("scatter_add", operands[1]), operands[2], options);
}

Array run_concatenate(std::span<const Operand> operands, const Options& options) {
  std::vector<Array> arrays;
  for (const Operand& operand : operands) arrays.push_back(array_operand("concatenate", operand));
  return concatenate(arrays, options);
}

constexpr std::array query_table{
    STOKER_BINARY_ROW(take, "axis"),
    STOKER_BINARY_ROW(extract, ""),
    STOKER_BINARY_ROW(compress, "axis"),
    STOKER_UNARY_ROW(flatnonzero, ""),
    STOKER_UNARY_ROW(nonzero, ""),
    STOKER_UNARY_ROW(cumsum, "axis dtype"),
    STOKER_UNARY_ROW(sort, "axis"),
    STOKER_UNARY_ROW(argsort, "axis"),
    Operation{.name = "scatter_add", .arity = 3, .attributes = "axis", .run = run_scatter_add},
    Operation{.name = "concatenate",
              .arity = 1,
              .optional_operands = SIZE_MAX,
              .attributes = "axis",
              .run = run_concatenate},
};

}  // namespace

Rows query_rows() { return query_table; }

}  // namespace stoker::ops
