// The rows of the table that multiply and transpose.

#include <array>

#include "ops/rows.hpp"
#include "stoker/linalg.hpp"

namespace stoker::ops {
namespace {

Array run_matmul(std::span<const Operand> operands, const Options& options) {
  return matmul(array_operand("matmul", operands[0]), array_operand("matmul", operands[1]),
                options);
}

Array run_transpose(std::span<const Operand> operands, const Options& options) {
  return transpose(array_operand("transpose", operands[0]), options);
}

Array run_matrix_transpose(std::span<const Operand> operands, const Options& options) {
  return matrix_transpose(array_operand("matrix_transpose", operands[0]), options);
}

constexpr std::array linalg_table{
    Operation{.name = "matmul",
              .arity = 2,
              .attributes = "dtype precision alpha beta bias activation",
              .run = run_matmul},
    Operation{.name = "transpose", .arity = 1, .attributes = "axis", .run = run_transpose},
    Operation{.name = "matrix_transpose", .arity = 1, .run = run_matrix_transpose},
};

}  // namespace

Rows linalg_rows() { return linalg_table; }

}  // namespace stoker::ops
