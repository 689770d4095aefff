#include "ops/matmul/padding.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "runtime/launches/vendor_blas.hpp"
#include "stoker/ops.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

struct Corner {
  Array to;
  Array from;
};

/// One or two, in one launch.
void copy_corners(const Queue& queue, std::span<const Corner> corners) {
  constexpr std::size_t group = 64;
  constexpr std::size_t turns = 16;
  const auto pieces = [](const Corner& corner) {
    return corner.to.shape()[0] * divide_up(corner.to.shape()[1], group * turns);
  };
  std::vector<Argument> arguments{static_cast<std::uint32_t>(pieces(corners[0]))};
  for (const Array* x :
       {&corners[0].to, &corners[0].from, &corners.back().to, &corners.back().from}) {
    arguments.emplace_back(std::array{static_cast<std::size_t>(first_index(*x)),
                                      static_cast<std::size_t>(x->strides()[0]), x->shape()[0],
                                      x->shape()[1]});
    arguments.emplace_back(pointer_to(x->buffer()));
  }
  queue.launch(builtin_kernel(queue.device(), "matmul/pad.cl", "matmul_pad", corners[0].to.dtype(),
                              {{"GROUP", group}, {"TURNS", turns}}),
               {.grid = {pieces(corners[0]) + (corners.size() > 1 ? pieces(corners[1]) : 0)}},
               arguments);
}

}  // namespace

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
  copy_corners(queue, std::array{Corner{to, from}});
}

void pad_operands(const Queue& queue, std::span<Array> operands, std::array<bool, 2> chosen) {
  std::vector<Corner> corners;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    if (!chosen.at(index)) continue;
    Array& x = operands[index];
    const bool by_rows = x.strides()[1] == 1;
    const Array from = by_rows ? x : x.transpose();
    const Array to = empty(queue, padded_shape(from.shape()), x.dtype());
    corners.push_back({to, from});
    x = by_rows ? to : to.transpose();
  }
  if (!corners.empty()) copy_corners(queue, corners);
}

Array padded_copy(const Queue& queue, Array x) {
  pad_operands(queue, {&x, 1}, {true});
  return x;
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

std::array<Array, 2> operand_forms(const MatmulProblem& p) {
  const auto form = [](const Array& x, const Buffer& prepared) {
    return prepared ? Array(prepared, x.dtype(), padded_shape(x.shape())) : x;
  };
  return {form(p.a.as_array(p.m, p.k), p.prepared_a), form(p.b.as_array(p.k, p.n), p.prepared_b)};
}

}  // namespace stoker::ops
