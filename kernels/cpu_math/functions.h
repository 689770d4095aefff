// The functions of cpu_math.h for one MATH_TYPE.

MATH Reals with_sign_of(Reals x, Reals magnitude) {
  return REALS_OF(BITS_OF(magnitude) ^ (BITS_OF(x) & SIGN_BIT));
}

// These keep NaN.
MATH Reals no_more_than(Reals x, Reals bound) { return x > bound ? bound : x; }
MATH Reals no_less_than(Reals x, Reals bound) { return x < bound ? bound : x; }

// a + b, and what its rounding lost, where a has no bits below the last of b.
MATH Reals add_exactly(Reals a, Reals b, Reals* lost) {
  const Reals sum = a + b;
  *lost = (a - sum) + b;
  return sum;
}

// A constant as the sum of a high and a low part.
#define LN2 R(EITHER(0x1.62e43p-1f, 0x1.62e42fefa39efp-1))
#define LN2_LOW R(EITHER(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56))
#define LOG2E R(EITHER(0x1.715476p0f, 0x1.71547652b82fep0))
#define LOG2E_LOW R(EITHER(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56))
#define HALF_PI R(EITHER(0x1.921fb6p0f, 0x1.921fb54442d18p0))
#define HALF_PI_LOW R(EITHER(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54))
// Below this, the square of a number is lost beside 1.
#define NEGLIGIBLE R(EITHER(0x1p-13f, 0x1p-27))

#include "cpu_math/exponential.h"
#include "cpu_math/logarithm.h"
#include "cpu_math/powers.h"
#include "cpu_math/trigonometric.h"
