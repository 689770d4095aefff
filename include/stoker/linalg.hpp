#pragma once

// Matrix products and transposes. Each queues its work and returns, and can be captured.

#include <memory>
#include <string_view>

#include "stoker/handle.hpp"
#include "stoker/operation.hpp"

namespace stoker {

namespace ops {
struct PreparedMatrix;
class Matmul;
}  // namespace ops

#pragma GCC visibility push(default)

/// Which operand of a product.
enum class Side { left, right };

/// A matrix, such as a layer's weights, that is split or packed once for many products. It has its
/// own copy of the elements, which cannot change. Copies share it, and any queue may use it.
class Prepared {
 public:
  /// Of the options it takes `queue` and `wait_for`.
  Prepared(const Array& matrix, Side side, const Options& options = {});

  const Shape& shape() const;
  DType dtype() const;
  Side side() const;

 private:
  friend class Factor;
  detail::Handle<const ops::PreparedMatrix> state_;
};

/// An operand of matmul. Like a span, it refers to the array or matrix, which must outlive it.
class Factor {
 public:
  Factor(const Array& array) : array_(&array) {}
  Factor(const Prepared& prepared);

 private:
  friend ops::Matmul;
  const Array* array_;
  const ops::PreparedMatrix* prepared_ = nullptr;
};

/// The matrix product. An operand with one axis is a vector, and axes before the last two are a
/// batch, which is broadcast. Integers wrap, and 16-bit floats are summed in float32.
///
/// With the options of these names, it is `activation(alpha * (a @ b) + beta * out + bias)`, which
/// is computed in the type of the sums and rounded once, to `dtype`.
Array matmul(const Factor& a, const Factor& b, const Options& options = {});

/// The name of the path that matmul() takes with these arguments, given enough memory: "hopper",
/// "hopper_halves", "vendor", "tiled", "dot", "cpu_packed", "cpu_vector", or "none" with nothing to
/// multiply.
std::string_view matmul_path(const Factor& a, const Factor& b, const Options& options = {});

/// A copy with the axes reversed, or in the order of `options.axis`. Array::transpose gives a view.
Array transpose(const Array& x, const Options& options = {});

/// A copy with the last two axes swapped.
Array matrix_transpose(const Array& x, const Options& options = {});

/// Swaps the last two axes within x's own memory, and returns the view that holds the result. A
/// square matrix keeps its strides. Any other goes through a temporary; if there are gaps between
/// its lines, `options.out` must say where in that memory the result goes.
Array transpose_in_place(const Array& x, const Options& options = {});

}  // namespace stoker

#pragma GCC visibility pop
