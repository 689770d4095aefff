#include "ops/matmul/problem.hpp"

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "ops/kernels.hpp"

namespace stoker::ops {
namespace {

struct KernelProduct {
  std::array<std::uint64_t, 4> sizes;
  std::array<std::array<std::int64_t, 4>, 3> matrices;
};

}  // namespace

std::optional<Storage> storage_of(const Matrix& matrix, std::size_t rows, std::size_t columns) {
  if (matrix.column_stride == 1 && std::cmp_greater_equal(matrix.row_stride, columns)) {
    return Storage{false, static_cast<std::size_t>(matrix.row_stride)};
  }
  if (matrix.row_stride == 1 && std::cmp_greater_equal(matrix.column_stride, rows)) {
    return Storage{true, static_cast<std::size_t>(matrix.column_stride)};
  }
  return std::nullopt;
}

void launch_product(const MatmulProblem& problem, const Kernel& kernel, std::size_t groups,
                    std::initializer_list<std::size_t> more_arguments) {
  const auto describe = [&](const Matrix& matrix) -> std::array<std::int64_t, 4> {
    return {start_index(matrix.buffer, problem.dtype) + matrix.offset, matrix.batch_stride,
            matrix.row_stride, matrix.column_stride};
  };
  const KernelProduct product{{problem.batch, problem.m, problem.n, problem.k},
                              {describe(problem.a), describe(problem.b), describe(problem.c)}};
  std::vector<Argument> arguments{product, pointer_to(problem.a.buffer),
                                  pointer_to(problem.b.buffer), pointer_to(problem.c.buffer)};
  for (const std::size_t value : more_arguments)
    arguments.emplace_back(static_cast<std::int64_t>(value));
  problem.queue.launch(kernel, {.grid = {groups}}, arguments);
}

}  // namespace stoker::ops
