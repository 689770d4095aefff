// C's `rest`, which has the sign of x.
#if D == FLOAT64 && defined(__clang__)
// PoCL 3.1 gets it wrong for a subnormal y, so small operands are scaled, which is exact.
const V scale = IF((fabs(y) < K(DBL_MIN)) & (fabs(x) < K(1)), K(0x1p64), K(1));
const V rest = fmod(x * scale, y* scale) / scale;
#else
const V rest = fmod(x, y);
#endif
