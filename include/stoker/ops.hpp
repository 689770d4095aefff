#pragma once

// The operations on arrays. Each queues its work and returns, follows NumPy's rules for shapes and
// types, and can be captured.

#include <string_view>

#include "stoker/expr.hpp"

/// The element-wise rows of the table: name, arity, type rule, kernel code for floats, and for
/// integers and bool. A row gives an entry in operations(), a function of arrays and scalars, and a
/// function of Expr.
///
/// The code is an OpenCL C expression of the vectors x, y and z, with the macros of
/// kernels/functions/common.h; or the name of a function's body in that folder; or empty, if it
/// never computes in such types.
#define STOKER_ELEMENTWISE_OPERATIONS(ROW)                                \
  ROW(add, 2, common, "x + y", "WRAP(BITS(x) + BITS(y))")                 \
  ROW(subtract, 2, numeric, "x - y", "WRAP(BITS(x) - BITS(y))")           \
  ROW(multiply, 2, common, "x * y", "WRAP(BITS(x) * BITS(y))")            \
  ROW(divide, 2, quotient, "x / y", "")                                   \
  ROW(floor_divide, 2, arithmetic, "floor_divide.h", "floor_divide.h")    \
  ROW(remainder, 2, arithmetic, "remainder.h", "remainder.h")             \
  ROW(pow, 2, arithmetic, "pow.h", "pow.h")                               \
  ROW(negative, 1, numeric, "-x", "WRAP(-BITS(x))")                       \
  ROW(positive, 1, numeric, "x", "x")                                     \
  ROW(real, 1, common, "x", "x")                                          \
  ROW(conj, 1, arithmetic, "x", "x")                                      \
  ROW(abs, 1, common, "fabs(x)", "IF(x < K(0), WRAP(-BITS(x)), x)")       \
  ROW(sign, 1, numeric, "IF(x != x, x, SIGN(x))", "SIGN(x)")              \
  ROW(square, 1, arithmetic, "x * x", "WRAP(BITS(x) * BITS(x))")          \
  ROW(reciprocal, 1, arithmetic, "K(1) / x", "IF(x == SIGN(x), x, K(0))") \
  ROW(maximum, 2, common, "GREATER(x, y)", "max(x, y)")                   \
  ROW(minimum, 2, common, "LESSER(x, y)", "min(x, y)")                    \
  ROW(clip, 3, bounded, "LESSER(GREATER(x, y), z)", "min(max(x, y), z)")  \
  ROW(where, 3, choice, "IF(TO_MASK(x), y, z)", "IF(TO_MASK(x), y, z)")   \
  ROW(ceil, 1, common, "ceil(x)", "x")                                    \
  ROW(floor, 1, common, "floor(x)", "x")                                  \
  ROW(trunc, 1, common, "trunc(x)", "x")                                  \
  ROW(round, 1, common, "rint(x)", "x")                                   \
  ROW(rint, 1, floating, "rint(x)", "")                                   \
  ROW(fabs, 1, floating, "fabs(x)", "")                                   \
  ROW(sqrt, 1, floating, "sqrt(x)", "")                                   \
  ROW(rsqrt, 1, floating, "rsqrt(x)", "")                                 \
  ROW(cbrt, 1, floating, "FOR_TYPE(cbrt)(x)", "")                         \
  ROW(exp, 1, floating, "exp(x)", "")                                     \
  ROW(exp2, 1, floating, "exp2(x)", "")                                   \
  ROW(expm1, 1, floating, "expm1(x)", "")                                 \
  ROW(log, 1, floating, "FOR_TYPE(log)(x)", "")                           \
  ROW(log2, 1, floating, "FOR_TYPE(log2)(x)", "")                         \
  ROW(log10, 1, floating, "FOR_TYPE(log10)(x)", "")                       \
  ROW(log1p, 1, floating, "FOR_TYPE(log1p)(x)", "")                       \
  ROW(sin, 1, floating, "sin(x)", "")                                     \
  ROW(cos, 1, floating, "cos(x)", "")                                     \
  ROW(tan, 1, floating, "tan(x)", "")                                     \
  ROW(asin, 1, floating, "asin(x)", "")                                   \
  ROW(acos, 1, floating, "acos(x)", "")                                   \
  ROW(atan, 1, floating, "atan(x)", "")                                   \
  ROW(sinh, 1, floating, "sinh(x)", "")                                   \
  ROW(cosh, 1, floating, "cosh(x)", "")                                   \
  ROW(tanh, 1, floating, "tanh(x)", "")                                   \
  ROW(asinh, 1, floating, "asinh(x)", "")                                 \
  ROW(acosh, 1, floating, "acosh(x)", "")                                 \
  ROW(atanh, 1, floating, "atanh(x)", "")                                 \
  ROW(erf, 1, floating, "erf(x)", "")                                     \
  ROW(atan2, 2, floating, "atan2(x, y)", "")                              \
  ROW(hypot, 2, floating, "hypot(x, y)", "")                              \
  ROW(copysign, 2, floating, "copysign(x, y)", "")                        \
  ROW(nextafter, 2, floating, "nextafter.h", "")                          \
  ROW(logaddexp, 2, floating, "logaddexp.h", "")                          \
  ROW(sigmoid, 1, floating, "sigmoid.h", "")                              \
  ROW(gelu, 1, floating, "gelu.h", "")                                    \
  ROW(relu, 1, common, "IF(x <= K(0), K(0), x)", "max(x, K(0))")          \
  ROW(equal, 2, comparison, "x == y", "x == y")                           \
  ROW(not_equal, 2, comparison, "x != y", "x != y")                       \
  ROW(less, 2, comparison, "x < y", "x < y")                              \
  ROW(less_equal, 2, comparison, "x <= y", "x <= y")                      \
  ROW(greater, 2, comparison, "x > y", "x > y")                           \
  ROW(greater_equal, 2, comparison, "x >= y", "x >= y")                   \
  ROW(isnan, 1, predicate, "x != x", "x != x")                            \
  ROW(isinf, 1, predicate, "isinf(x)", "x != x")                          \
  ROW(isfinite, 1, predicate, "isfinite(x)", "x == x")                    \
  ROW(signbit, 1, predicate, "signbit(x)", "x < K(0)")                    \
  ROW(logical_and, 2, logical, "", "x & y")                               \
  ROW(logical_or, 2, logical, "", "x | y")                                \
  ROW(logical_xor, 2, logical, "", "x ^ y")                               \
  ROW(logical_not, 1, logical, "", "x ^ K(1)")                            \
  ROW(bitwise_and, 2, common, "", "x & y")                                \
  ROW(bitwise_or, 2, common, "", "x | y")                                 \
  ROW(bitwise_xor, 2, common, "", "x ^ y")                                \
  ROW(bitwise_invert, 1, common, "", "x ^ K(D == BOOL ? 1 : -1)")         \
  ROW(bitwise_left_shift, 2, arithmetic, "", "left_shift.h")              \
  ROW(bitwise_right_shift, 2, arithmetic, "", "right_shift.h")

namespace stoker {

#pragma GCC visibility push(default)

#define STOKER_FUNCTIONS_1(name)                             \
  Array name(const Operand& x, const Options& options = {}); \
  Expr name(const Expr& x);
#define STOKER_FUNCTIONS_2(name)                                               \
  Array name(const Operand& x, const Operand& y, const Options& options = {}); \
  Expr name(const Expr& x, const Expr& y);
#define STOKER_FUNCTIONS_3(name)                                                                 \
  Array name(const Operand& x, const Operand& y, const Operand& z, const Options& options = {}); \
  Expr name(const Expr& x, const Expr& y, const Expr& z);
#define STOKER_FUNCTIONS(name, arity, ...) STOKER_FUNCTIONS_##arity(name)
STOKER_ELEMENTWISE_OPERATIONS(STOKER_FUNCTIONS)
#undef STOKER_FUNCTIONS
#undef STOKER_FUNCTIONS_3
#undef STOKER_FUNCTIONS_2
#undef STOKER_FUNCTIONS_1

/// Converts as NumPy does: integers wrap, floats are cut toward zero to give integers, and all but
/// zero is true. Where a float is beyond 32 or 64 bits it saturates, and NaN gives 0.
Array astype(const Operand& x, DType dtype, const Options& options = {});
Expr astype(const Expr& x, DType dtype);

/// Array::copy with options. It takes every type, and broadcasts `x` to `options.out`.
Array copy(const Array& x, const Options& options = {});

// The in-place form writes to the array's storage, so it works on a temporary view too.
#define STOKER_OPERATOR(symbol, name)                                                            \
  inline Array operator symbol(const Operand& x, const Operand& y) { return name(x, y); }        \
  inline Expr operator symbol(const Expr& x, const Expr& y) { return name(x, y); }               \
  inline void operator symbol## = (const Array& x, const Operand& y) { name(x, y, {.out = x}); } \
  inline Expr& operator symbol## = (Expr & x, const Expr& y) { return x = name(x, y); }
#define STOKER_COMPARISON(symbol, name)                                                   \
  inline Array operator symbol(const Operand& x, const Operand& y) { return name(x, y); } \
  inline Expr operator symbol(const Expr& x, const Expr& y) { return name(x, y); }
#define STOKER_PREFIX(symbol, name)                                \
  inline Array operator symbol(const Array& x) { return name(x); } \
  inline Expr operator symbol(const Expr& x) { return name(x); }
// clang-format off
STOKER_OPERATOR(+, add)
STOKER_OPERATOR(-, subtract)
STOKER_OPERATOR(*, multiply)
STOKER_OPERATOR(/, divide)
STOKER_OPERATOR(%, remainder)
STOKER_OPERATOR(&, bitwise_and)
STOKER_OPERATOR(|, bitwise_or)
STOKER_OPERATOR(^, bitwise_xor)
STOKER_OPERATOR(<<, bitwise_left_shift)
STOKER_OPERATOR(>>, bitwise_right_shift)
STOKER_COMPARISON(==, equal)
STOKER_COMPARISON(!=, not_equal)
STOKER_COMPARISON(<, less)
STOKER_COMPARISON(<=, less_equal)
STOKER_COMPARISON(>, greater)
STOKER_COMPARISON(>=, greater_equal)
STOKER_PREFIX(-, negative)
STOKER_PREFIX(+, positive)
STOKER_PREFIX(~, bitwise_invert)
// clang-format on
#undef STOKER_PREFIX
#undef STOKER_COMPARISON
#undef STOKER_OPERATOR

// Both sides are always evaluated. For arrays, use & | and ~.
inline Expr operator&&(const Expr& x, const Expr& y) { return logical_and(x, y); }
inline Expr operator||(const Expr& x, const Expr& y) { return logical_or(x, y); }
inline Expr operator!(const Expr& x) { return logical_not(x); }

}  // namespace stoker

#pragma GCC visibility pop
