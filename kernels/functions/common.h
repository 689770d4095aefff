// What the code of an element-wise function may use. D is the type that it computes in.

#include "cpu_math/cpu_math.h"
#include "dtype.h"

#define T COMPUTED(D)
#define V VECTOR(T)
// A constant in every lane.
#define K(value) ((V)((T)(value)))

// A function that has a shorter form for float16 in cpu_math/for_halves.h.
#if NATIVE_CPU
#define FOR_TYPE(function) JOIN(function, JOIN(FORM_, D))
#define FORM_9 _of_half
#define FORM_10
#define FORM_11
#define FORM_12
#else
#define FOR_TYPE(function) function
#endif

// IF evaluates both values, whose lanes must be as wide as those that were compared.
// Integers that may overflow are computed as BITS, and WRAP makes them D again.
#if WIDTH == 1
#define IF(mask, then, otherwise) ((mask) ? (then) : (otherwise))
#define BITS(x) ((ulong)(x))
#define WRAP(bits) ((T)(bits))
#else
#define IF(mask, then, otherwise) select(otherwise, then, mask)
#define BITS(x) AS_LANES(WIDTH, UNSIGNED(D), x)
#define WRAP(bits) AS_LANES(WIDTH, T, bits)
#endif

// What a comparison would give, from a bool.
#define TO_MASK(x) (CONVERT(SIGNED(D), x) != (SIGNED(D))0)
#define SIGN(x) IF(x > K(0), K(1), IF(x < K(0), K(-1), K(0)))
// Unlike fmax and fmin, these give NaN if either is.
#define GREATER(x, y) IF((x > y) | (x != x), x, y)
#define LESSER(x, y) IF((x < y) | (x != x), x, y)
