// Replaces the driver's elementary functions, for VECTOR(float) and VECTOR(double), where OpenCL C
// is compiled straight to a CPU's code. PoCL's take several times as long as memory does, and some
// of them let one extreme lane spoil the others. These are within 3.5 ulps, and a power, root or
// logarithm that the type can hold is exact.
//
// The polynomials are Chebyshev fits over the range that each is used on.

#ifndef CPU_MATH_H
#define CPU_MATH_H

#include "dtype.h"

#if NATIVE_CPU

#define MATH INLINE __attribute__((overloadable))
#define ONE COMPUTED(MATH_TYPE)
#define Reals VECTOR(ONE)
#define Bits VECTOR(UNSIGNED(MATH_TYPE))
#define Wholes VECTOR(SIGNED(MATH_TYPE))
#define R(value) ((Reals)((ONE)(value)))
#define BITS_OF(x) AS_LANES(WIDTH, UNSIGNED(MATH_TYPE), x)
#define WHOLES_OF(x) AS_LANES(WIDTH, SIGNED(MATH_TYPE), x)
#define REALS_OF(bits) AS_LANES(WIDTH, ONE, bits)
// A value for each precision. One in parentheses is a list of coefficients, lowest power first.
#define EITHER(single, twice) BY_KIND(MATH_TYPE)(, single, twice)
#define FRACTION_BITS EITHER(23, 52)
#define SIGN_BIT ((UNSIGNED(MATH_TYPE))1 << EITHER(31, 63))
// Adding this rounds to a whole number, and leaves it in the low bits.
#define SHIFTER R(EITHER(0x1.8p23f, 0x1.8p52))

#define ITEMS(...) __VA_ARGS__
#define ITEMS_OF(list) ITEMS list
#define POLYNOMIAL(name, single, twice)                                                   \
  MATH Reals name(Reals x) {                                                              \
    const ONE coefficients[] = {ITEMS_OF(EITHER(single, twice))};                         \
    const int last = sizeof(coefficients) / sizeof(ONE) - 1;                              \
    Reals sum = coefficients[last];                                                       \
    UNROLL for (int n = last - 1; n >= 0; --n) { sum = fma(sum, x, R(coefficients[n])); } \
    return sum;                                                                           \
  }

#define MATH_TYPE FLOAT32
#include "cpu_math/functions.h"

#include "cpu_math/for_halves.h"
#undef MATH_TYPE
#ifdef cl_khr_fp64
#define MATH_TYPE FLOAT64
#include "cpu_math/functions.h"
#undef MATH_TYPE
#endif

#include "cpu_math/names.h"

#endif
#endif
