// What the code of an element-wise function may use. D is the type that it computes in.

#include "dtype.h"

#define T COMPUTED(D)
#define V VECTOR(T)
// A constant in every lane.
#define K(value) ((V)((T)(value)))

// IF evaluates both values, whose lanes must be as wide as those that were compared.
// Integers that may overflow are computed as BITS, and WRAP makes them D again.
#if WIDTH == 1
#define IF(mask, then, otherwise) ((mask) ? (then) : (otherwise))
#define ANY_LANE(mask) (mask)
#define BITS(x) ((ulong)(x))
#define WRAP(bits) ((T)(bits))
#else
#define IF(mask, then, otherwise) select(otherwise, then, mask)
#define ANY_LANE(mask) any(mask)
#define BITS(x) AS_LANES(WIDTH, UNSIGNED(D), x)
#define WRAP(bits) AS_LANES(WIDTH, T, bits)
#endif

// What a comparison would give, from a bool.
#define TO_MASK(x) (CONVERT(SIGNED(D), x) != (SIGNED(D))0)
#define SIGN(x) IF(x > K(0), K(1), IF(x < K(0), K(-1), K(0)))
// Unlike fmax and fmin, these give NaN if either is.
#define GREATER(x, y) IF((x > y) | (x != x), x, y)
#define LESSER(x, y) IF((x < y) | (x != x), x, y)

// In PoCL 3.1, one huge lane of a sin, cos or tan spoils the small ones, so those are redone.
#if defined(__clang__) && WIDTH > 1
#define IS_HUGE(x) (!(fabs(x) < K(0x1p23f)))
#define PERIODIC(f, x) \
  (ANY_LANE(IS_HUGE(x)) ? IF(IS_HUGE(x), f(x), f(IF(IS_HUGE(x), K(0), x))) : f(x))
#else
#define PERIODIC(f, x) f(x)
#endif
