// Products with a vector, by kernels/matmul/cpu_vector.cl.

#include <algorithm>
#include <utility>

#include "ops/kernels.hpp"
#include "ops/matmul/problem.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// Their sums stay in the L1 cache.
constexpr std::size_t most_vector_rows = 2048;

/// A few long dot products, as in x @ x.T for a few rows, would leave a tile nearly empty.
bool is_few_dot_products(const MatmulProblem& p) {
  return p.batch == 1 && p.m * p.n <= 64 && p.k >= 256 && p.a.column_stride == 1 &&
         p.b.row_stride == 1;
}

/// Each column of B is then the vector of one product in a batch.
MatmulProblem with_columns_as_batch(MatmulProblem p) {
  p.batch = std::exchange(p.n, 1);
  p.a.batch_stride = 0;
  for (Matrix* matrix : {&p.b, &p.c, &p.finish.bias}) matrix->batch_stride = matrix->column_stride;
  return p;
}

/// A vector times a matrix is the matrix's transpose times the vector.
MatmulProblem with_vector_last(MatmulProblem p) {
  if (p.n == 1) return p;
  if (p.m != 1) return with_columns_as_batch(p);
  std::swap(p.m, p.n);
  p.a = std::exchange(p.b, p.a.transposed()).transposed();
  p.c = p.c.transposed();
  p.finish.bias = p.finish.bias.transposed();
  return p;
}

bool suits_cpu_vector(const MatmulProblem& p) {
  if (!is_cpu(p.device)) return false;
  if (p.m != 1 && p.n != 1) return is_few_dot_products(p);
  const Matrix& matrix = p.n == 1 ? p.a : p.b;
  return matrix.row_stride == 1 || matrix.column_stride == 1;
}

void run_cpu_vector(const MatmulProblem& problem) {
  const MatmulProblem p = with_vector_last(problem);
  const std::size_t width = vector_width(p.device, p.sum());
  const Kernel& kernel = product_kernel(p, "matmul/cpu_vector.cl", "matmul_cpu_vector",
                                        {{"WIDTH", width}, {"MOST_ROWS", most_vector_rows}});
  const std::size_t cores = divide_up(std::max(p.device.properties().compute_units, 1U), p.batch);
  const std::size_t blocks = round_up(divide_up(p.m, most_vector_rows), cores);
  const std::size_t block_rows =
      round_up(divide_up(p.m, blocks), p.a.column_stride == 1 ? 4 : width);
  launch_product(p, kernel, p.batch * divide_up(p.m, block_rows), {block_rows});
}

}  // namespace

constinit const MatmulPath cpu_vector_path{"cpu_vector", suits_cpu_vector, run_cpu_vector};

}  // namespace stoker::ops
