#include "ops/matmul/padding.hpp"

#include <algorithm>
#include <array>

#include "runtime/launches/vendor_blas.hpp"
#include "stoker/ops.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {

bool has_aligned_starts(const Matrix& matrix, std::size_t rows, std::size_t columns) {
  const std::optional<Storage> storage = storage_of(matrix, rows, columns);
  return storage && (matrix.first_position() | storage->stride) % aligned_halves == 0;
}

bool has_aligned_lines(const Matrix& matrix, std::size_t rows, std::size_t columns) {
  const std::optional<Storage> storage = storage_of(matrix, rows, columns);
  return storage && has_aligned_starts(matrix, rows, columns) &&
         (storage->transposed ? rows : columns) % aligned_halves == 0;
}

bool is_all_aligned(const MatmulProblem& p) {
  return has_aligned_lines(p.a, p.m, p.k) && has_aligned_lines(p.b, p.k, p.n) &&
         has_aligned_lines(p.c, p.m, p.n);
}

bool gains_by_padding(const MatmulProblem& p) {
  constexpr std::size_t least_side = 256;
  constexpr double least_work = 0x1p31;
  const bool is_large = std::min({p.m, p.n, p.k}) >= least_side &&
                        static_cast<double>(p.m * p.n) * static_cast<double>(p.k) >= least_work;
  // With few rows, reading B is all the work, and a prepared one is padded already.
  const bool is_free = p.prepared_b && p.k * p.n >= std::size_t{1} << 24;
  return is_half(p.a.dtype) && p.batch == 1 && (is_large || is_free) && !is_all_aligned(p);
}

Shape padded_shape(const Shape& shape) {
  // Lines that start on 128 bytes load faster still. A side that two operands share must stay as it
  // is if only one of them may need a copy.
  const auto padded = [](std::size_t side) {
    return side % aligned_halves == 0 ? side
                                      : round_up(side, side < 512 ? aligned_halves : line_halves);
  };
  return {padded(shape[0]), padded(shape[1])};
}

bool needs_padding(const Array& x) {
  return padded_shape(x.shape()) != x.shape() ||
         !has_aligned_lines(matrix_of(x), x.shape()[0], x.shape()[1]);
}

void copy_corner(const Queue& queue, const Array& to, const Array& from) {
  constexpr std::size_t group = 64;
  constexpr std::size_t turns = 16;
  const auto rectangle = [](const Array& x) -> std::array<std::size_t, 4> {
    return {static_cast<std::size_t>(first_index(x)), static_cast<std::size_t>(x.strides()[0]),
            x.shape()[0], x.shape()[1]};
  };
  queue.launch(builtin_kernel(queue.device(), "matmul/pad.cl", "matmul_pad", to.dtype(),
                              {{"GROUP", group}, {"TURNS", turns}}),
               {.grid = {to.shape()[0] * divide_up(to.shape()[1], group * turns)}},
               std::array<Argument, 4>{rectangle(to), pointer_to(to.buffer()), rectangle(from),
                                       pointer_to(from.buffer())});
}

Array padded_copy(const Queue& queue, const Array& x) {
  if (x.strides()[1] != 1) return padded_copy(queue, x.transpose()).transpose();
  Array padded = empty(queue, padded_shape(x.shape()), x.dtype());
  copy_corner(queue, padded, x);
  return padded;
}

Buffer prepare_padded(const Queue& queue, const Array& matrix, Side /*side*/) {
  // Padding would make a thinner one much larger.
  constexpr std::size_t least_side = 4 * aligned_halves;
  if (!is_half(matrix.dtype()) || std::ranges::min(matrix.shape()) < least_side ||
      !runtime::has_gemm(queue.device())) {
    return {};
  }
  return (needs_padding(matrix) ? padded_copy(queue, matrix) : matrix).buffer();
}

Array padded_form(const Array& matrix, const Buffer& prepared) {
  return {prepared, matrix.dtype(), padded_shape(matrix.shape())};
}

}  // namespace stoker::ops
