// Matmul by the vendor's BLAS, where the device has one.

#include <algorithm>
#include <array>
#include <climits>

#include "ops/matmul/padding.hpp"
#include "ops/shapes.hpp"
#include "runtime/launches/vendor_blas.hpp"
#include "stoker/ops.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

std::optional<backend::Gemm> as_gemm(const MatmulProblem& p) {
  const std::optional<Storage> a = storage_of(p.a, p.m, p.k);
  const std::optional<Storage> b = storage_of(p.b, p.k, p.n);
  const auto c_stride = static_cast<std::size_t>(p.c.row_stride);
  if (!a || !b || std::max({p.batch, p.m, p.n, p.k, a->stride, b->stride, c_stride}) > INT_MAX ||
      (p.batch > 1 && std::min({p.a.batch_stride, p.b.batch_stride, p.c.batch_stride}) < 0)) {
    return std::nullopt;
  }
  const auto describe = [](const Matrix& matrix, Storage storage) {
    return backend::Gemm::Matrix{static_cast<std::size_t>(matrix.offset), storage.stride,
                                 matrix.batch_stride, storage.transposed};
  };
  return backend::Gemm{.operand_type = p.a.dtype,
                       .result_type = p.c.dtype,
                       .batch = p.batch,
                       .m = p.m,
                       .n = p.n,
                       .k = p.k,
                       .a = describe(p.a, *a),
                       .b = describe(p.b, *b),
                       .c = describe(p.c, {false, c_stride}),
                       .alpha = to_double(p.finish.alpha),
                       .beta = to_double(p.finish.beta),
                       .allow_tf32 = p.precision == Precision::tf32};
}

void call_vendor(const MatmulProblem& p) {
  runtime::gemm(p.queue, *as_gemm(p), p.a.buffer, p.b.buffer, p.c.buffer);
}

void call_vendor_padded(const MatmulProblem& p) {
  std::array operands = operand_forms(p);
  const auto& [a, b] = operands;
  pad_operands(p.queue, operands, {needs_padding(a), needs_padding(b)});
  const Array out = p.c.as_array(p.m, p.n);
  const bool direct = has_aligned_lines(p.c, p.m, p.n);
  Array c = out;
  if (!direct) {
    c = p.finish.accumulates() ? padded_copy(p.queue, out)
                               : empty(p.queue, padded_shape(out.shape()), out.dtype());
  }
  p.queue.barrier();
  MatmulProblem padded = p;
  padded.k = b.shape()[0];
  padded.n = b.shape()[1];
  padded.a = matrix_of(a);
  padded.b = matrix_of(b);
  padded.c = matrix_of(c);
  call_vendor(padded);
  if (direct) return;
  p.queue.barrier();
  copy_corner(p.queue, out, c);
}

bool needs_copy(const Matrix& x, std::size_t rows, std::size_t columns) {
  return !storage_of(x, rows, columns) || x.batch_stride < 0;
}

/// Whether the library gains more than it costs to copy the operands that have no dense axis. It
/// does on tensor cores and in any large product, but for one that reads a copied matrix just once.
bool gains_by_copying(const MatmulProblem& p) {
  if (p.a.dtype != DType::float32 && std::min(p.m, p.n) >= 32) return true;
  const std::size_t copied =
      (needs_copy(p.a, p.m, p.k) ? p.m * p.k : 0) + (needs_copy(p.b, p.k, p.n) ? p.k * p.n : 0);
  const std::size_t all = p.m * p.k + p.k * p.n + p.m * p.n;
  return p.batch * all >= std::size_t{1} << 20 &&
         (8 * copied <= all || p.batch > 1 || std::min(p.m, p.n) > 2);
}

/// The library gives each product of a batch a tile, which tiny ones leave empty. dot_path reads
/// the operands again for each result, which costs more once K is long and the device is full.
bool is_tiny_batch(const MatmulProblem& p) {
  const std::size_t few_results = p.a.dtype == DType::float32 ? 16 : 4;
  return p.batch > 1 && p.m * p.n <= 64 &&
         (p.k < 64 || p.m * p.n <= few_results || p.batch < p.device.properties().compute_units);
}

/// `copy_of` gives a contiguous copy's memory.
template <class Copy>
MatmulProblem with_dense_operands(MatmulProblem p, const Copy& copy_of) {
  const auto make_dense = [&](Matrix& x, std::size_t rows, std::size_t columns) {
    if (!needs_copy(x, rows, columns)) return;
    const Shape shape{x.batch_stride == 0 ? 1 : p.batch, rows, columns};
    const Strides strides = contiguous_strides(shape);
    x = {copy_of(x, shape), x.dtype, 0, x.batch_stride == 0 ? 0 : strides[0], strides[1], 1};
  };
  make_dense(p.a, p.m, p.k);
  make_dense(p.b, p.k, p.n);
  return p;
}

bool suits_vendor(const MatmulProblem& p) {
  // Where the product is over before a second launch could finish it, one kernel does both.
  const bool brief =
      !p.finish.only_scales() && p.a.dtype != DType::float64 &&
      (p.k <= 256 ? p.batch * p.m * p.n <= std::size_t{1} << 18 : is_brief_and_deep(p));
  if (!is_float(p.a.dtype) || brief || is_tiny_batch(p) || !runtime::has_gemm(p.device))
    return false;
  if (p.precision != Precision::tf32 && is_shallow_for_tiles(p)) return false;
  return as_gemm(p) || (gains_by_copying(p) &&
                        as_gemm(with_dense_operands(p, [](const auto&...) { return Buffer{}; })));
}

void run_vendor(const MatmulProblem& p) {
  if (!as_gemm(p)) {
    return run_vendor(with_dense_operands(p, [&](const Matrix& x, const Shape& shape) {
      const Array view(x.buffer, x.dtype, shape, {x.batch_stride, x.row_stride, x.column_stride},
                       static_cast<std::size_t>(x.offset));
      const Array dense = copy(view, {.queue = p.queue});
      p.queue.barrier();
      return dense.buffer();
    }));
  }
  if (!p.finish.only_scales() || (p.c.dtype != p.a.dtype && p.c.dtype != p.sum())) {
    return multiply_then_finish(p, run_vendor);
  }
  gains_by_padding(p) ? call_vendor_padded(p) : call_vendor(p);
}

}  // namespace

constinit const MatmulPath vendor_path{"vendor", suits_vendor, run_vendor, true, prepare_padded};

}  // namespace stoker::ops
