#if IS_FLOAT(D)
#undef ONE_POW
#if D == FLOAT64 && defined(__clang__)
// PoCL 3.1 gets a subnormal base wrong.
#define ONE_POW(x, y) (x != 0 && fabs(x) < DBL_MIN ? pow(x * 0x1p64, y) * exp2(-64 * y) : pow(x, y))
#else
#define ONE_POW pow
#endif
if (!ANY_LANE(y != K(2))) return x * x;
#if defined(__clang__) && defined(__x86_64__) && defined(cl_khr_fp64) && WIDTH > 1
// PoCL 3.1's pow is many times slower than this.
#include "functions/pow_in_doubles.h"
V result = IF((x < K(0)) & (y * K(0.5f) != rint(y * K(0.5f))), -power, power);
if (ANY_LANE(~is_ordinary)) {
  // One at a time, since there a lane of doubles that overflows spoils the others.
  T bases[WIDTH], exponents[WIDTH];
  STORE(x, bases);
  STORE(y, exponents);
  ROLLED for (int lane = 0; lane < WIDTH; ++lane) bases[lane] =
      ONE_POW(bases[lane], exponents[lane]);
  result = IF(is_ordinary, result, LOAD(bases));
}
#elif WIDTH == 1
const V result = ONE_POW(x, y);
#else
const V result = pow(x, y);
#endif
return IF(y == K(2), x* x, result);
#else
// A negative power is cut toward zero, which leaves something only of 1 and -1.
V power = IF((y < K(0)) & ((x != SIGN(x)) | (x == K(0))), K(0), K(1));
for (y = IF(y < K(0), y& K(1), y); ANY_LANE(y != K(0)); y = y >> K(1)) {
  power = IF((y & K(1)) != K(0), WRAP(BITS(power) * BITS(x)), power);
  x = WRAP(BITS(x) * BITS(x));
}
return power;
#endif
