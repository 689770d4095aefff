// Products on any device by kernels/matmul/dot.cl, which needs next to nothing of it.

#include <algorithm>

#include "ops/kernels.hpp"
#include "ops/matmul/problem.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

void run_dot(const MatmulProblem& p) {
  const std::size_t results = p.batch * p.m * p.n;
  const std::size_t group = group_size(p.device);
  std::size_t team = 1;
  if (p.k >= 64) team = std::min<std::size_t>(32, group);
  // With few results, only long teams can fill the device.
  if (p.k >= 1024 && results < 32 * std::size_t{p.device.properties().compute_units}) team = group;
  const Kernel& kernel =
      product_kernel(p, "matmul/dot.cl", "matmul_dot", {{"TEAM", team}, {"GROUP", group}});
  launch_product(p, kernel, divide_up(results, group / team));
}

}  // namespace

constinit const MatmulPath dot_path{"dot", [](const MatmulProblem&) { return true; }, run_dot};

}  // namespace stoker::ops
