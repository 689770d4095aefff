// For kernels on one type, REAL, which is float or double. For an integer, define LARGER as max.

#include "vector.h"

typedef REAL real;
typedef VECTOR(REAL) vector;

// The first `count` lanes from elements `step` apart, and `filler` in the rest.
INLINE vector load_lanes(global const real* from, long step, long count, real filler) {
  if (step == 1 && count >= WIDTH) return LOAD(from);
  vector value;
  GATHER(REAL, value, from, step, count, filler);
  return value;
}

INLINE void store_lanes(vector value, global real* to, long step, long count) {
  if (step == 1 && count >= WIDTH) {
    STORE(value, to);
  } else {
    SCATTER(REAL, value, to, step, count);
  }
}

#ifndef LARGER
#define LARGER fmax
#endif
INLINE real sum_or_max(real a, real b, bool sum) { return sum ? a + b : LARGER(a, b); }

INLINE real reduce_lanes(vector value, bool sum) {
  real lanes[WIDTH];
  STORE(value, lanes);
  UNROLL for (int apart = WIDTH / 2; apart > 0; apart /= 2) {
    UNROLL for (int i = 0; i < apart; ++i) lanes[i] = sum_or_max(lanes[i], lanes[i + apart], sum);
  }
  return lanes[0];
}

INLINE real sum_of_lanes(vector value) { return reduce_lanes(value, true); }
INLINE real largest_lane(vector value) { return reduce_lanes(value, false); }
