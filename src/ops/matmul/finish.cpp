// The epilogue as a pass of its own, by kernels/matmul/finish.cl.

#include "ops/matmul/problem.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {

void finish_sums(const MatmulProblem& problem, const Matrix& sums) {
  MatmulProblem p = problem;
  p.a = p.b = sums;
  const std::size_t width = vector_width(p.device, p.sum());
  const std::size_t group = is_cpu(p.device) ? 16 : group_size(p.device);
  const Kernel& kernel =
      product_kernel(p, "matmul/finish.cl", "matmul_finish", {{"WIDTH", width}, {"GROUP", group}});
  launch_product(p, kernel, divide_up(p.batch * p.m * divide_up(p.n, width), group));
}

void multiply_then_finish(const MatmulProblem& problem, void (*multiply)(const MatmulProblem&)) {
  MatmulProblem plain = problem;
  plain.finish = {};
  if (problem.c.dtype != plain.sum() || problem.finish.accumulates()) {
    const Array sums = empty(problem.queue, {problem.batch * problem.m, problem.n}, plain.sum());
    plain.c = matrix_of(sums);
    plain.c.batch_stride = static_cast<std::ptrdiff_t>(problem.m * problem.n);
  }
  multiply(plain);
  problem.queue.barrier();
  finish_sums(problem, plain.c);
}

}  // namespace stoker::ops
