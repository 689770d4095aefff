#pragma once

// What the dispatcher in matmul.cpp gives a path.

#include <cstddef>
#include <optional>
#include <string_view>

#include "stoker/operation.hpp"

namespace stoker::ops {

/// A batch of matrices. Strides count elements, and may be negative or zero.
struct Matrix {
  Buffer buffer;
  /// Elements from the start of the buffer to the first one. Where run() gets one product
  /// at a time, it is 0 unless a stride is negative.
  std::ptrdiff_t offset = 0;
  std::ptrdiff_t batch_stride = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;

  Matrix transposed() const { return {buffer, offset, batch_stride, column_stride, row_stride}; }
};

/// C (m x n) = A (m x k) B (k x n), `batch` times. No size is 0, and all three have one type.
/// C has a column stride of 1 and a row stride of at least n, and overlaps neither A nor B.
/// An axis of size 1 has the stride that makes its matrix stored by rows or columns, if one does.
struct MatmulProblem {
  Queue queue;
  Device device;
  DType dtype = DType::float32;
  Precision precision = Precision::standard;
  std::size_t batch = 1;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  Matrix a{};
  Matrix b{};
  Matrix c{};
};

struct MatmulPath {
  std::string_view name;
  /// Whether the path is valid for the problem, and faster than those after it. A buffer is
  /// null if matmul_path() is asking about one that a call would allocate.
  bool (*suits)(const MatmulProblem& problem);
  /// Queues the product, with a barrier between steps. If it throws `out_of_memory`, the next path
  /// is tried.
  void (*run)(const MatmulProblem& problem);
  /// Without it, run() is called for each product of a batch.
  bool runs_batches = true;
};

extern const MatmulPath hopper_path;
extern const MatmulPath vendor_path;
extern const MatmulPath cpu_vector_path;
extern const MatmulPath cpu_packed_path;
extern const MatmulPath dot_path;
extern const MatmulPath tiled_path;

/// A matrix as BLAS takes it.
struct Storage {
  bool transposed = false;
  std::size_t stride = 0;  ///< Between its rows, or its columns if it is transposed.
};

/// Empty unless one axis is dense and the other goes forwards with no overlap.
std::optional<Storage> storage_of(const Matrix& matrix, std::size_t rows, std::size_t columns);

/// Launches a kernel whose first parameters are a `Product` (kernels/matmul/product.h), A, B and C.
void launch_product(const MatmulProblem& problem, const Kernel& kernel, std::size_t groups,
                    std::initializer_list<std::size_t> more_arguments = {});

}  // namespace stoker::ops
