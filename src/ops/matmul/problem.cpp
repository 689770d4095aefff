#include "ops/matmul/problem.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace stoker::ops {
namespace {

struct KernelProduct {
  std::array<std::uint64_t, 4> sizes;
  std::array<std::array<std::int64_t, 4>, 4> matrices;
};

/// An integer wraps, as the sums do.
Argument factor_argument(const Scalar& factor, DType sum) {
  if (is_float(sum)) return scalar_argument("matmul", factor, sum);
  const auto bits =
      std::visit([](auto value) { return static_cast<std::uint64_t>(value); }, factor.value());
  return sum == DType::uint32 ? Argument(static_cast<std::uint32_t>(bits)) : Argument(bits);
}

/// Where no bits are added, an integer's sign makes no difference, and one kernel serves both.
DType without_sign(DType type) { return is_integer(type) ? bits_type(type) : type; }

}  // namespace

Matrix matrix_of(const Array& array) {
  return {array.buffer(),     array.dtype(),     static_cast<std::ptrdiff_t>(array.offset()), 0,
          array.strides()[0], array.strides()[1]};
}

DType product_sum(DType operand) {
  if (is_integer(operand)) return size_of(operand) == 8 ? DType::uint64 : DType::uint32;
  return operand == DType::float64 ? operand : DType::float32;
}

std::array<Macro, 4> Finish::macros() const {
  return {{{"FINISHES", !is_plain()},
           {"ACCUMULATES", accumulates()},
           {"BIASED", is_biased()},
           {"ACTIVATION", static_cast<std::size_t>(activation)}}};
}

std::optional<Storage> storage_of(const Matrix& matrix, std::size_t rows, std::size_t columns) {
  if (matrix.column_stride == 1 && std::cmp_greater_equal(matrix.row_stride, columns)) {
    return Storage{false, static_cast<std::size_t>(matrix.row_stride)};
  }
  if (matrix.row_stride == 1 && std::cmp_greater_equal(matrix.column_stride, rows)) {
    return Storage{true, static_cast<std::size_t>(matrix.column_stride)};
  }
  return std::nullopt;
}

const Kernel& product_kernel(const MatmulProblem& problem, std::string_view file,
                             std::string_view name, std::vector<Macro> macros) {
  const DType sum = problem.sum();
  const DType operand = without_sign(problem.a.dtype) == sum ? sum : problem.a.dtype;
  const DType result = without_sign(problem.c.dtype);
  const DType bias = problem.finish.is_biased() ? problem.finish.bias.dtype : result;
  macros.insert(macros.end(), {{"OPERAND_DTYPE", type_code(operand)},
                               {"RESULT_DTYPE", type_code(result)},
                               {"BIAS_DTYPE", type_code(bias)},
                               {"WIDENS", operand != sum},
                               {"NARROWS", result != sum}});
  std::ranges::copy(problem.finish.macros(), std::back_inserter(macros));
  return builtin_kernel(problem.device, file, name, sum, macros);
}

void launch_product(const MatmulProblem& problem, const Kernel& kernel, std::size_t groups,
                    std::initializer_list<std::size_t> more_arguments) {
  const auto describe = [&](const Matrix& matrix) -> std::array<std::int64_t, 4> {
    return {matrix.first_index(), matrix.batch_stride, matrix.row_stride, matrix.column_stride};
  };
  // With no bias, the kernel gets a pointer that it does not use.
  const Matrix& bias = problem.finish.is_biased() ? problem.finish.bias : problem.a;
  const KernelProduct product{
      {problem.batch, problem.m, problem.n, problem.k},
      {describe(problem.a), describe(problem.b), describe(problem.c), describe(bias)}};
  std::vector<Argument> arguments{product,
                                  pointer_to(problem.a.buffer),
                                  pointer_to(problem.b.buffer),
                                  pointer_to(problem.c.buffer),
                                  pointer_to(bias.buffer),
                                  factor_argument(problem.finish.alpha, problem.sum()),
                                  factor_argument(problem.finish.beta, problem.sum())};
  for (const std::size_t value : more_arguments)
    arguments.emplace_back(static_cast<std::int64_t>(value));
  problem.queue.launch(kernel, {.grid = {groups}}, arguments);
}

}  // namespace stoker::ops
