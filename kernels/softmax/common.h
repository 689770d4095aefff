// What the softmax kernels share. The layout's arrays are x and y, and its last axis is the
// softmax's. They hold the type STORAGE, which is computed as REAL. LOG asks for the logarithm.

#include "dtype.h"
#include "real.h"

typedef STORED(STORAGE) stored;
typedef VECTOR(STORED(STORAGE)) stored_vector;

#define ARRAYS 2
#include "layout.h"

// A maximum starts from the lowest finite value, so that elements of -inf give 0 and not NaN. It
// passes over NaN, which reaches the result through the sum.
#define LOWEST_float (-FLT_MAX)
#define LOWEST_double (-DBL_MAX)
#define LOWEST JOIN(LOWEST_, REAL)
// For lanes past the end of a row.
#define NOTHING ((real)(-INFINITY))

// The first `count` lanes from elements `step` apart, and NOTHING in the rest.
INLINE vector load_stored(global const stored* from, long step, long count) {
  stored_vector value;
  if (step == 1 && count >= WIDTH) {
    value = LOAD(from);
  } else {
    GATHER(stored, value, from, step, count, ENCODE_ONE(STORAGE, NOTHING));
  }
  return DECODE(STORAGE, value);
}

INLINE void store_stored(vector value, global stored* to, long step, long count) {
  const stored_vector encoded = ENCODE(STORAGE, value);
  if (step == 1 && count >= WIDTH) {
    STORE(encoded, to);
  } else {
    SCATTER(stored, encoded, to, step, count);
  }
}

// A result comes from `x - maximum`, and from the `scale` that SCALE_OF gives for the row's sum.
#if LOG
#define SCALE_OF(sum) log(sum)
#define UNSCALED(shifted) (shifted)
#define SCALED(unscaled, scale) ((unscaled) - (scale))
#else
#define SCALE_OF(sum) ((real)1 / (sum))
#define UNSCALED(shifted) exp(shifted)
#define SCALED(unscaled, scale) ((unscaled) * (scale))
#endif

// Kahan's summation: `excess` is what rounding has added to `sum` so far.
#define ADD_COMPENSATED(T, sum, excess, term) \
  do {                                        \
    const T corrected = (term) - excess;      \
    const T total = sum + corrected;          \
    excess = (total - sum) - corrected;       \
    sum = total;                              \
  } while (0)
