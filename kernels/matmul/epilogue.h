// What every path makes of a finished sum. It is both OpenCL C and CUDA C++, for a `vector` of
// WIDTH lanes of `real`.
//
// Macros: FINISHES, unless the result is just the sum; ACCUMULATES, if beta is not 0; BIASED; and
// ACTIVATION, the number of a stoker::Activation.

// Unlike fmax, it keeps NaN.
INLINE vector at_least(vector x, real bound) {
#if WIDTH == 1
  return x < bound ? bound : x;
#else
  return select(x, (vector)(bound), x < bound);
#endif
}

INLINE vector activate(vector x) {
#if ACTIVATION == 0
  return x;
#elif ACTIVATION == 1
  return at_least(x, 0);
#elif ACTIVATION == 2
  // The root of a half, in parts that need no double.
  const real root = (real)0x1.6a09e6p-1f + (real)0x1.9fcef4p-27f + (real)-0x1.b7ba68p-52f;
  // 1 + erf would cancel below zero, and the bound keeps -inf from giving NaN.
  x = at_least(x, -64);
  return (real)0.5f * x * erfc(-root * x);
#elif ACTIVATION == 3
  // exp(-x) would overflow while the result is still a subnormal number.
  return exp(-at_least(-x, 0)) / ((real)1 + exp(-fabs(x)));
#else
  return tanh(x);
#endif
}

// `old` and `bias` count only where the macros say that they are there.
INLINE vector epilogue(vector sum, vector old, vector bias, real alpha, real beta) {
  if (!FINISHES) return sum;
  vector x = alpha * sum;
  if (ACCUMULATES) x += beta * old;
  if (BIASED) x += bias;
  return activate(x);
}
