#pragma once

#include <functional>

#include "ops/matmul/problem.hpp"

namespace stoker::ops {

/// NumPy's rules for the shapes in `a @ b`, which turn arrays into MatmulProblems.
class ProductShape {
 public:
  /// Throws if they do not multiply.
  ProductShape(const Shape& a, const Shape& b);

  const Shape& result() const { return result_; }
  std::size_t k() const { return k_; }

  /// Whether a path can write to an output with these strides.
  bool can_write(const Strides& strides) const;

  /// An operand or result, whose buffer is null if it is yet to be allocated.
  struct Placed {
    Buffer buffer;
    DType dtype = DType::float32;
    std::size_t offset = 0;
    Strides strides;
  };

  /// Visits the problems that make up the product, which differ from `base` in sizes and matrices.
  /// There is more than one only if the batch's axes cannot be merged. The bias has the result's
  /// shape.
  void for_each_problem(MatmulProblem base, const Placed& a, const Placed& b, const Placed& c,
                        const Placed& bias,
                        const std::function<void(const MatmulProblem&)>& visit) const;

 private:
  Shape a_;
  Shape b_;
  Shape batch_;
  Shape result_;
  std::size_t m_ = 1;
  std::size_t n_ = 1;
  std::size_t k_ = 0;
};

}  // namespace stoker::ops
