#pragma once

// Tensor cores read 16-bit floats at full speed only from lines of whole 16 bytes. Other matrices
// are copied into such lines, with zeros below them and to their right.

#include "ops/matmul/problem.hpp"

namespace stoker::ops {

constexpr std::size_t aligned_halves = 8;
/// Those in a line of the cache.
constexpr std::size_t line_halves = 64;

/// Whether each line starts at a multiple of 16 bytes.
bool has_aligned_starts(const Matrix& matrix, std::size_t rows, std::size_t columns);
/// Whether each also ends at one.
bool has_aligned_lines(const Matrix& matrix, std::size_t rows, std::size_t columns);
bool is_all_aligned(const MatmulProblem& problem);

/// Whether cuBLAS gains more from padded matrices than their copies cost.
bool gains_by_padding(const MatmulProblem& problem);

Shape padded_shape(const Shape& shape);
bool needs_padding(const Array& x);

/// Both have dense rows. What `from` does not reach becomes 0.
void copy_corner(const Queue& queue, const Array& to, const Array& from);
/// It is stored in the same order as `x`, which has a dense axis.
Array padded_copy(const Queue& queue, Array x);
/// Replaces the chosen ones by their padded_copy(), in one launch.
void pad_operands(const Queue& queue, std::span<Array> operands, std::array<bool, 2> chosen);

/// The prepared form of a 16-bit matrix: a padded copy, or its own memory if it needs none.
Buffer prepare_padded(const Queue& queue, const Array& matrix, Side side);
/// A and B, each in its prepared form if it has one.
std::array<Array, 2> operand_forms(const MatmulProblem& problem);

}  // namespace stoker::ops
