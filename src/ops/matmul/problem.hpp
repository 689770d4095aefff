#pragma once

// What the dispatcher in matmul.cpp gives a path.

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "ops/kernels.hpp"
#include "ops/types.hpp"
#include "stoker/linalg.hpp"

namespace stoker::ops {

/// A batch of matrices. Strides count elements, and may be negative or zero.
struct Matrix {
  Buffer buffer;
  DType dtype = DType::float32;
  /// Elements from the start of the buffer to the first one. Where run() gets one product
  /// at a time, it is 0 unless a stride is negative.
  std::ptrdiff_t offset = 0;
  std::ptrdiff_t batch_stride = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;

  Matrix transposed() const {
    return {buffer, dtype, offset, batch_stride, column_stride, row_stride};
  }
  /// As first_index() and first_position() of an array. A buffer yet to be allocated is aligned.
  std::int64_t first_index() const { return start_index(buffer, dtype) + offset; }
  std::size_t first_position() const {
    return (buffer ? position_of(buffer) : 0) / size_of(dtype) + offset;
  }
  /// The first of the batch.
  Array as_array(std::size_t rows, std::size_t columns) const {
    return {buffer,
            dtype,
            {rows, columns},
            {row_stride, column_stride},
            static_cast<std::size_t>(offset)};
  }
};

/// For an array with two axes.
Matrix matrix_of(const Array& array);

/// The type in which products of this type are summed. Integers are unsigned there, so they wrap,
/// and bool is a float, which never wraps to false.
DType product_sum(DType operand);

/// The epilogue: what is made of the sums. Its bias has the shape of C.
struct Finish {
  Scalar alpha = 1;
  Scalar beta = 0;
  Activation activation = Activation::none;
  /// Though the sums are float32. No path is given such an epilogue: finish_sums() applies it.
  bool in_float64 = false;
  Matrix bias{};

  bool accumulates() const { return to_double(beta) != 0; }
  bool is_biased() const { return static_cast<bool>(bias.buffer); }
  /// Whether it is no more than BLAS does.
  bool only_scales() const { return !is_biased() && activation == Activation::none; }
  bool is_plain() const { return only_scales() && !accumulates() && to_double(alpha) == 1; }

  /// For kernels/matmul/epilogue.h.
  std::array<Macro, 4> macros() const;
};

/// C (m x n) = A (m x k) B (k x n), `batch` times. No size is 0, and A and B have one type.
/// C has a column stride of 1 and a row stride of at least n, and overlaps no other matrix.
/// An axis of size 1 has the stride that makes its matrix stored by rows or columns, if one does.
struct MatmulProblem {
  Queue queue;
  Device device;
  Precision precision = Precision::standard;
  std::size_t batch = 1;
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  Matrix a{};
  Matrix b{};
  Matrix c{};
  Finish finish{};
  /// What MatmulPath::prepare made of an operand, which then is the same throughout the batch.
  Buffer prepared_a{};
  Buffer prepared_b{};

  DType sum() const { return finish.in_float64 ? DType::float64 : product_sum(a.dtype); }
};

/// What a Prepared holds.
struct PreparedMatrix {
  Array matrix;
  Side side;
  Buffer form;  ///< Null if no path has a form of its own.
};

struct MatmulPath {
  std::string_view name;
  /// Whether the path is valid for the problem, and faster than those after it. A buffer is
  /// null if matmul_path() is asking about one that a call would allocate.
  bool (*suits)(const MatmulProblem& problem);
  /// Queues the product, with a barrier between steps. If it throws `out_of_memory`, which it
  /// may do only while C is as it was or will not be read, the next path is tried.
  void (*run)(const MatmulProblem& problem);
  /// Without it, run() is called for each product of a batch.
  bool runs_batches = true;
  /// Queues the making of the path's own form of a contiguous matrix, or returns null if it has
  /// none. At most one path makes a form for a device and type.
  Buffer (*prepare)(const Queue& queue, const Array& matrix, Side side) = nullptr;
};

extern const MatmulPath hopper_path;
extern const MatmulPath hopper_halves_path;
extern const MatmulPath vendor_path;
extern const MatmulPath cpu_vector_path;
extern const MatmulPath cpu_packed_path;
extern const MatmulPath dot_path;
extern const MatmulPath tiled_path;

/// Whether a few half-empty tiles would each take long over K, while dot_path is done in a launch's
/// time.
inline bool is_brief_and_deep(const MatmulProblem& p) {
  return std::min(p.m, p.n) <= 32 && p.k > 256 && p.k <= 16384 &&
         p.batch * p.m * p.n <= (std::size_t{1} << 21) / p.k;
}

/// Whether K is so short that tiled_path is faster than a vendor's library.
bool is_shallow_for_tiles(const MatmulProblem& problem);

/// A matrix as BLAS takes it.
struct Storage {
  bool transposed = false;
  std::size_t stride = 0;  ///< Between its rows, or its columns if it is transposed.
};

/// Empty unless one axis is dense and the other goes forwards with no overlap.
std::optional<Storage> storage_of(const Matrix& matrix, std::size_t rows, std::size_t columns);

/// A kernel of a file that includes kernels/matmul/product.h, for the problem's types and epilogue.
const Kernel& product_kernel(const MatmulProblem& problem, std::string_view file,
                             std::string_view name, std::vector<Macro> macros);

/// Launches a kernel whose first parameters are PRODUCT_PARAMETERS.
void launch_product(const MatmulProblem& problem, const Kernel& kernel, std::size_t groups,
                    std::initializer_list<std::size_t> more_arguments = {});

/// Queues the epilogue alone, for finished sums. They may be C itself, if it is not to be read.
void finish_sums(const MatmulProblem& problem, const Matrix& sums);

/// For a path that cannot apply this epilogue or write this type: `multiply` gets the plain product
/// in the type of the sums, and another pass finishes it.
void multiply_then_finish(const MatmulProblem& problem, void (*multiply)(const MatmulProblem&));

}  // namespace stoker::ops
