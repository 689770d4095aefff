#pragma once

// The operations on arrays. Each queues its work and returns, follows NumPy's rules for shapes and
// types, and can be captured.

#include <string_view>

#include "stoker/expr.hpp"

/// The element-wise rows of the table: name, arity, type rule, kernel expression. A row gives an
/// entry in operations(), a function of arrays and scalars, and a function of Expr.
#define STOKER_ELEMENTWISE_OPERATIONS(ROW) \
  ROW(add, 2, common, "{0} + {1}")         \
  ROW(subtract, 2, common, "{0} - {1}")    \
  ROW(multiply, 2, common, "{0} * {1}")    \
  ROW(divide, 2, floating, "{0} / {1}")    \
  ROW(negative, 1, common, "-{0}")         \
  ROW(exp, 1, floating, "exp({0})")

namespace stoker {

#define STOKER_FUNCTIONS_1(name)                             \
  Array name(const Operand& x, const Options& options = {}); \
  Expr name(const Expr& x);
#define STOKER_FUNCTIONS_2(name)                                               \
  Array name(const Operand& x, const Operand& y, const Options& options = {}); \
  Expr name(const Expr& x, const Expr& y);
#define STOKER_FUNCTIONS(name, arity, ...) STOKER_FUNCTIONS_##arity(name)
STOKER_ELEMENTWISE_OPERATIONS(STOKER_FUNCTIONS)
#undef STOKER_FUNCTIONS
#undef STOKER_FUNCTIONS_2
#undef STOKER_FUNCTIONS_1

inline Array operator+(const Operand& x, const Operand& y) { return add(x, y); }
inline Array operator-(const Operand& x, const Operand& y) { return subtract(x, y); }
inline Array operator*(const Operand& x, const Operand& y) { return multiply(x, y); }
inline Array operator/(const Operand& x, const Operand& y) { return divide(x, y); }
inline Array operator-(const Array& x) { return negative(x); }

inline Expr operator+(const Expr& x, const Expr& y) { return add(x, y); }
inline Expr operator-(const Expr& x, const Expr& y) { return subtract(x, y); }
inline Expr operator*(const Expr& x, const Expr& y) { return multiply(x, y); }
inline Expr operator/(const Expr& x, const Expr& y) { return divide(x, y); }
inline Expr operator-(const Expr& x) { return negative(x); }

/// Array::copy with options. It takes every type, and broadcasts `x` to `options.out`.
Array copy(const Array& x, const Options& options = {});

/// `exp(x - max(x)) / sum(exp(x - max(x)))` along an axis. A row that holds NaN or +inf, or only
/// -inf, gives NaN.
Array softmax(const Array& x, const Options& options = {});

/// The matrix product. An operand with one axis is a vector, and axes before the last two are a
/// batch, which is broadcast.
Array matmul(const Array& a, const Array& b, const Options& options = {});

/// The name of the path that matmul() takes with these arguments, given enough memory: "hopper",
/// "vendor", "tiled", "dot", "cpu_packed", "cpu_vector", or "none" with nothing to multiply.
std::string_view matmul_path(const Array& a, const Array& b, const Options& options = {});

}  // namespace stoker
