// What the softmax kernels share. The layout's arrays are x and y, and its last axis is the
// softmax's.

#include "real.h"

#define ARRAYS 2
#include "layout.h"

// A maximum starts from the lowest finite value, so that elements of -inf give 0 and not NaN. It
// passes over NaN, which reaches the result through the sum.
#define LOWEST_float (-FLT_MAX)
#define LOWEST_double (-DBL_MAX)
#define LOWEST JOIN(LOWEST_, REAL)
// For lanes past the end of a row.
#define NOTHING ((real)(-INFINITY))

// Kahan's summation: `excess` is what rounding has added to `sum` so far.
#define ADD_COMPENSATED(T, sum, excess, term) \
  do {                                        \
    const T corrected = (term) - excess;      \
    const T total = sum + corrected;          \
    excess = (total - sum) - corrected;       \
    sum = total;                              \
  } while (0)
