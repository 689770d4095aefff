// The rows of the table that multiply and transpose.

#include <array>

#include "ops/rows.hpp"
#include "stoker/linalg.hpp"

namespace stoker::ops {
namespace {

constexpr std::array linalg_table{
    STOKER_BINARY_ROW(matmul, "dtype precision alpha beta bias activation"),
    STOKER_UNARY_ROW(transpose, "axis"),
    STOKER_UNARY_ROW(matrix_transpose, ""),
};

}  // namespace

Rows linalg_rows() { return linalg_table; }

}  // namespace stoker::ops
