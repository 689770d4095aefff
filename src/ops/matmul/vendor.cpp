// Matmul by the vendor's BLAS, where the device has one.

#include <algorithm>
#include <climits>

#include "ops/matmul/problem.hpp"
#include "runtime/vendor_blas.hpp"

namespace stoker::ops {
namespace {

/// Below this many multiplications, a call for each product of a batch costs more than it gains.
constexpr double least_batched_work = 1 << 28;

std::optional<backend::Gemm> as_gemm(const MatmulProblem& p) {
  const std::optional<Storage> a = storage_of(p.a, p.m, p.k);
  const std::optional<Storage> b = storage_of(p.b, p.k, p.n);
  const auto c_stride = static_cast<std::size_t>(p.c.row_stride);
  if (!a || !b || std::max({p.m, p.n, p.k, a->stride, b->stride, c_stride}) > INT_MAX)
    return std::nullopt;
  return backend::Gemm{.dtype = p.dtype,
                       .m = p.m,
                       .n = p.n,
                       .k = p.k,
                       .a_stride = a->stride,
                       .b_stride = b->stride,
                       .c_stride = c_stride,
                       .a_transposed = a->transposed,
                       .b_transposed = b->transposed,
                       .allow_tf32 = p.precision == Precision::tf32};
}

bool suits_vendor(const MatmulProblem& p) {
  const double work = static_cast<double>(p.m * p.n) * static_cast<double>(p.k);
  return (p.batch == 1 || work >= least_batched_work) && as_gemm(p) && runtime::has_gemm(p.device);
}

void run_vendor(const MatmulProblem& p) {
  runtime::gemm(p.queue, *as_gemm(p), p.a.buffer, p.b.buffer, p.c.buffer);
}

}  // namespace

constinit const MatmulPath vendor_path{"vendor", suits_vendor, run_vendor, false};

}  // namespace stoker::ops
