// C's `quotient` and `rest`, by a `divisor` that is 1 where y would trap: at 0, and at -1.
const V divisor = IF((y == K(0)) | (y == K(IS_SIGNED(D) ? -1 : 0)), K(1), y);
#if NATIVE_CPU && D != INT64 && D != UINT64 && defined(cl_khr_fp64)
// A CPU divides vectors only of floats. One with bits to spare never rounds up to a whole number.
#if D == INT32 || D == UINT32
const V quotient = CONVERT(T, CONVERT(double, x) / CONVERT(double, divisor));
#else
const V quotient = CONVERT(T, CONVERT(int, CONVERT(float, x) / CONVERT(float, divisor)));
#endif
#else
const V quotient = x / divisor;
#endif
const V rest = x - quotient * divisor;
// Whether the quotient was rounded up.
#define OVERSHOOTS ((rest != K(0)) & ((rest ^ y) < K(0)))
