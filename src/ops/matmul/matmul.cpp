// The dispatcher: it gives each product to the first path that suits it.

#include <array>

#include "ops/call.hpp"
#include "ops/matmul/problem.hpp"
#include "ops/matmul/product_shape.hpp"
#include "ops/rows.hpp"
#include "ops/shapes.hpp"
#include "ops/types.hpp"
#include "stoker/ops.hpp"

namespace stoker {
namespace ops {
namespace {

/// The last suits every problem.
constexpr std::array matmul_paths{&hopper_path,     &vendor_path, &cpu_vector_path,
                                  &cpu_packed_path, &tiled_path,  &dot_path};

/// One matrix of a batch, in a buffer that holds just that.
Matrix single_matrix(const Matrix& all, std::size_t index, const Shape& shape, DType dtype) {
  const std::ptrdiff_t first = all.offset + static_cast<std::ptrdiff_t>(index) * all.batch_stride;
  const Array view(all.buffer, dtype, shape, {all.row_stride, all.column_stride}, first);
  return {view.buffer(), static_cast<std::ptrdiff_t>(view.offset()), 0, all.row_stride,
          all.column_stride};
}

void run_path(const MatmulPath& path, const MatmulProblem& all) {
  if (path.runs_batches) return path.run(all);
  MatmulProblem one = all;
  one.batch = 1;
  for (std::size_t index = 0; index < all.batch; ++index) {
    one.a = single_matrix(all.a, index, {all.m, all.k}, all.dtype);
    one.b = single_matrix(all.b, index, {all.k, all.n}, all.dtype);
    one.c = single_matrix(all.c, index, {all.m, all.n}, all.dtype);
    path.run(one);
  }
}

void dispatch(const MatmulProblem& problem) {
  for (const MatmulPath* path : matmul_paths) {
    if (!path->suits(problem)) continue;
    try {
      return run_path(*path, problem);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || path == matmul_paths.back()) throw;
    }
  }
}

/// One call of matmul, checked.
class Matmul {
 public:
  Matmul(const Array& a, const Array& b, const Options& options)
      : a_(a),
        b_(b),
        precision_(options.precision),
        call_("matmul", std::array<Operand, 2>{a, b}, options),
        shape_(a.shape(), b.shape()),
        dtype_(promote_types(a.dtype(), b.dtype())) {
    check_computable("matmul", a.dtype(), call_.device());
    check_computable("matmul", b.dtype(), call_.device());
    call_.check_output(shape_.result(), dtype_);
  }

  Array run() const {
    return call_.run(shape_.result(), dtype_, is_direct(), [&](const Array& c) {
      if (shape_.k() == 0) return call_.queue().zero(c.buffer());
      shape_.for_each_problem(base(), placed(promoted(a_)), placed(promoted(b_)), placed(c),
                              dispatch);
    });
  }

  std::string_view path() const {
    std::string_view name = "none";
    if (shape_.k() == 0 || checked_size("matmul", shape_.result(), dtype_) == 0) return name;
    const auto planned = [&](const Array& x) {
      return x.dtype() == dtype_ ? placed(x) : unallocated(x.shape());
    };
    const auto c = is_direct() ? placed(call_.out()) : unallocated(shape_.result());
    shape_.for_each_problem(base(), planned(a_), planned(b_), c, [&](const MatmulProblem& problem) {
      name = (*std::ranges::find_if(matmul_paths, [&](auto* path) {
               return path->suits(problem);
             }))->name;
    });
    return name;
  }

 private:
  static ProductShape::Placed placed(const Array& x) {
    return {x.buffer(), x.offset(), x.strides()};
  }
  static ProductShape::Placed unallocated(const Shape& shape) {
    return {{}, 0, contiguous_strides(shape)};
  }

  MatmulProblem base() const { return {call_.queue(), call_.device(), dtype_, precision_}; }

  bool is_direct() const {
    const Array& out = call_.out();
    return out && out.dtype() == dtype_ &&
           (shape_.k() == 0 ? out.is_contiguous() : shape_.can_write(out.strides())) &&
           !out.buffer().overlaps(a_.buffer()) && !out.buffer().overlaps(b_.buffer());
  }

  Array promoted(const Array& x) const {
    if (x.dtype() == dtype_) return x;
    const Queue& queue = call_.queue();
    Array wide = copy(x, {.out = empty(queue, x.shape(), dtype_), .queue = queue});
    queue.barrier();
    return wide;
  }

  const Array& a_;
  const Array& b_;
  Precision precision_;
  Call call_;
  ProductShape shape_;
  DType dtype_;
};

}  // namespace
}  // namespace ops

Array matmul(const Array& a, const Array& b, const Options& options) {
  return ops::Matmul(a, b, options).run();
}

std::string_view matmul_path(const Array& a, const Array& b, const Options& options) {
  return ops::Matmul(a, b, options).path();
}

}  // namespace stoker

stoker::ops::Rows stoker::ops::linalg_rows() {
  static constexpr std::array rows{
      Operation{.name = "matmul",
                .arity = 2,
                .attributes = "precision",
                .run =
                    [](std::span<const Operand> operands, const Options& options) {
                      return matmul(array_operand("matmul", operands[0]),
                                    array_operand("matmul", operands[1]), options);
                    }},
  };
  return rows;
}
