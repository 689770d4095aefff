// Floats with an exponent of their own. A product keeps its factors so, since each lane has only
// some of them, and could overflow or underflow where the whole does not.

#define FRACTION_BITS (TOTAL == FLOAT64 ? 52 : 23)
#define BIAS (TOTAL == FLOAT64 ? 1023 : 127)

typedef SIGNED(TOTAL) Exponent;
typedef VECTOR(SIGNED(TOTAL)) Exponents;
#define EXPONENTS(value) SPLAT(SIGNED(TOTAL), (Exponent)(value))

// For the exponents of normal numbers.
INLINE Totals power_of_two(Exponents exponent) {
  return AS_LANES(WIDTH, COMPUTED(TOTAL), (exponent + EXPONENTS(BIAS)) << FRACTION_BITS);
}

// Scales to a size in [1, 4), and adds what that takes out to `exponent`. Zero, infinity and NaN
// stay as they are.
INLINE Totals take_exponent(Totals x, Exponents* exponent) {
  const Totals least_normal = power_of_two(EXPONENTS(1 - BIAS));
  *exponent = WHERE(TOTAL, fabs(x) < least_normal, *exponent - EXPONENTS(FRACTION_BITS), *exponent);
  x = WHERE(TOTAL, fabs(x) < least_normal, x * power_of_two(EXPONENTS(FRACTION_BITS)), x);
  const Exponents field = AS_LANES(WIDTH, SIGNED(TOTAL), fabs(x)) >> FRACTION_BITS;
  const Exponents taken = min(field, EXPONENTS(2 * BIAS - 1)) - EXPONENTS(BIAS);
  *exponent = *exponent + taken;
  return x * power_of_two(-taken);
}

// The reverse. Only the second multiplication can round.
INLINE Totals with_exponent(Totals x, VECTOR(long) exponent) {
  const VECTOR(long) most = SPLAT(long, 2 * (BIAS - 1));
  const Exponents whole = CONVERT(SIGNED(TOTAL), max(min(exponent, most), -most));
  return x * power_of_two(whole >> 1) * power_of_two(whole - (whole >> 1));
}
