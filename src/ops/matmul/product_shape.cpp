#include "ops/matmul/product_shape.hpp"

#include <array>
#include <utility>

#include "ops/shapes.hpp"
#include "support/error.hpp"

namespace stoker::ops {
namespace {

template <class T>
PerAxis<T> batch_axes(const PerAxis<T>& values) {
  return axes_between(values, 0, std::max<std::size_t>(values.size(), 2) - 2);
}

/// The matrix in the last axes, of which a vector has only one.
Matrix last_axes(const ProductShape::Placed& array, bool has_rows, bool has_columns) {
  Matrix matrix{.buffer = array.buffer,
                .dtype = array.dtype,
                .offset = static_cast<std::ptrdiff_t>(array.offset)};
  const std::ptrdiff_t* stride = array.strides.end();
  if (has_columns) matrix.column_stride = *--stride;
  if (has_rows) matrix.row_stride = *--stride;
  return matrix;
}

/// An axis of size 1 may have any stride, so it gets the one that paths like best.
void settle_strides(Matrix& matrix, std::size_t rows, std::size_t columns) {
  if (columns == 1) matrix.column_stride = 1;
  if (rows == 1)
    matrix.row_stride = matrix.column_stride == 1 ? static_cast<std::ptrdiff_t>(columns) : 1;
}

/// A batch that shares B, and whose rows follow on, is one tall product.
void fold_batch(MatmulProblem& p) {
  const auto follows_on = [&](const Matrix& matrix) {
    return p.m == 1 || matrix.batch_stride == matrix.row_stride * static_cast<std::ptrdiff_t>(p.m);
  };
  // A prepared A has just its own rows.
  if (p.batch == 1 || p.prepared_a || p.b.batch_stride != 0 || !follows_on(p.a) ||
      !follows_on(p.c) || !follows_on(p.finish.bias))
    return;
  if (p.m == 1) {
    if (std::cmp_less(p.c.batch_stride, p.n)) return;
    p.a.row_stride = p.a.batch_stride;
    p.c.row_stride = p.c.batch_stride;
    p.finish.bias.row_stride = p.finish.bias.batch_stride;
  }
  p.m *= std::exchange(p.batch, 1);
}

}  // namespace

ProductShape::ProductShape(const Shape& a, const Shape& b) : a_(a), b_(b) {
  const auto refuse = [&](std::string_view reason) {
    bad_input("matmul: the shapes {} and {} do not multiply; {}", to_string(a), to_string(b),
              reason);
  };
  if (a.empty() || b.empty())
    refuse("each needs at least one axis, and multiply takes a 0-d array");
  k_ = a[a.size() - 1];
  const std::size_t b_rows = b[std::max<std::size_t>(b.size(), 2) - 2];
  if (k_ != b_rows)
    refuse(fmt::format("the first has {} columns but the second has {} rows", k_, b_rows));
  const std::optional<Shape> batch = broadcast(batch_axes(a), batch_axes(b));
  if (!batch) refuse("the axes before the last two must broadcast");
  result_ = batch_ = *batch;
  if (a.size() > 1) result_.push_back(m_ = a[a.size() - 2]);
  if (b.size() > 1) result_.push_back(n_ = b[b.size() - 1]);
}

bool ProductShape::can_write(const Strides& strides) const {
  Matrix c = last_axes({.buffer = {}, .strides = strides}, a_.size() > 1, b_.size() > 1);
  settle_strides(c, m_, n_);
  return c.column_stride == 1 && std::cmp_greater_equal(c.row_stride, n_);
}

void ProductShape::for_each_problem(MatmulProblem base, const Placed& a, const Placed& b,
                                    const Placed& c, const Placed& bias,
                                    const std::function<void(const MatmulProblem&)>& visit) const {
  Shape batch = batch_;
  std::array strides{broadcast_strides(batch_axes(a_), a.strides, batch.size()),
                     broadcast_strides(batch_axes(b_), b.strides, batch.size()),
                     axes_between(c.strides, 0, batch.size()),
                     axes_between(bias.strides, 0, batch.size())};
  collapse(batch, strides);
  // A kernel takes one axis of the batch, so it gets the longest, and the host goes over the rest.
  const auto longest = static_cast<std::size_t>(std::ranges::max_element(batch) - batch.begin());
  base.batch = std::exchange(batch[longest], 1);
  base.m = m_;
  base.n = n_;
  base.k = k_;
  base.a = last_axes(a, a_.size() > 1, true);
  base.b = last_axes(b, true, b_.size() > 1);
  base.c = last_axes(c, a_.size() > 1, b_.size() > 1);
  base.finish.bias = last_axes(bias, a_.size() > 1, b_.size() > 1);
  base.a.batch_stride = strides[0][longest];
  base.b.batch_stride = strides[1][longest];
  base.c.batch_stride = strides[2][longest];
  base.finish.bias.batch_stride = strides[3][longest];
  fold_batch(base);
  settle_strides(base.a, base.m, k_);
  settle_strides(base.b, k_, n_);
  settle_strides(base.c, base.m, n_);

  const std::size_t count = checked_size("matmul", batch, c.dtype);
  for (std::size_t number = 0; number < count; ++number) {
    MatmulProblem problem = base;
    std::size_t rest = number;
    for (std::size_t axis = 0; axis < batch.size(); rest /= batch[axis++]) {
      const auto index = static_cast<std::ptrdiff_t>(rest % batch[axis]);
      problem.a.offset += index * strides[0][axis];
      problem.b.offset += index * strides[1][axis];
      problem.c.offset += index * strides[2][axis];
      problem.finish.bias.offset += index * strides[3][axis];
    }
    visit(problem);
  }
}

}  // namespace stoker::ops
