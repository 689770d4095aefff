// `power`, which is pow(|x|, y) for ordinary operands, as exp(y log |x|) with no tables. A float64
// result carries the low parts of each step too. The error is near half an ulp, so a power that the
// type can hold is exact.

typedef VECTOR(double) Doubles;
#define MULTIPLY_ADD(a, b, c) fma((Doubles)(a), (Doubles)(b), (Doubles)(c))
const bool extended = D == FLOAT64;
const double ln2_high = 0x1.62e42feep-1;  // Its product with an exponent is exact.
const double ln2_low = 0x1.a39ef35793c76p-33;
const Doubles exponent = CONVERT(double, y);

// |x| = m 2^e, with m within a factor of sqrt(2) of 1.
const VECTOR(long) bits = AS_LANES(WIDTH, long, CONVERT(double, fabs(x)));
const VECTOR(long) whole = (bits - 0x3FE6A09E667F3BCDL) >> 52;
const Doubles m = AS_LANES(WIDTH, double, bits - (whole << 52));
const Doubles e = CONVERT(double, CONVERT(int, whole));

// log m = 2 (s + s^3 / 3 + s^5 / 5 + ...), where s = (m - 1) / (m + 1).
const Doubles inverse = 1.0 / (m + 1.0);
const Doubles s = (m - 1.0) * inverse;
const Doubles s_low = MULTIPLY_ADD(-s, m - 1.0, (m - 1.0) - 2.0 * s) * inverse;
Doubles series = 0.0;
UNROLL for (int n = extended ? 23 : 13; n > 1; n -= 2) series = MULTIPLY_ADD(series, s* s, 2.0 / n);
const Doubles head = e * ln2_high + 2.0 * s;
Doubles tail = s * s * s * series + e * ln2_low;
if (extended) tail += (e * ln2_high - head) + 2.0 * s + 2.0 * s_low * (1.0 + s * s);
const Doubles logarithm = head + tail;

// y log |x| = k log 2 + r. Adding `shifter` rounds k and leaves it in the low bits.
const double shifter = 0x1.8p52;
const Doubles product = exponent * logarithm;
const Doubles shifted = MULTIPLY_ADD(product, 1.4426950408889634, shifter);
const Doubles k = shifted - shifter;
const Doubles r = MULTIPLY_ADD(-k, ln2_high, product);
Doubles r_low = -k * ln2_low;
if (extended) {
  r_low += MULTIPLY_ADD(exponent, logarithm, -product) + exponent * ((head - logarithm) + tail);
}
const Doubles reduced = r + r_low;

// exp r = 1 + r + r^2 (1/2! + r / 3! + ...).
const double factorials[] = {2,     6,      24,      120,      720,       5040,
                             40320, 362880, 3628800, 39916800, 479001600, 6227020800};
series = 0.0;
UNROLL for (int n = extended ? 11 : 7; n >= 0; --n) series =
    MULTIPLY_ADD(series, reduced, 1 / factorials[n]);
const Doubles linear = 1.0 + r;
const Doubles fraction =
    linear + MULTIPLY_ADD(reduced * reduced, series, ((1.0 - linear) + r) + r_low);
const V power =
    CONVERT(T, fraction* AS_LANES(WIDTH, double, (AS_LANES(WIDTH, long, shifted) + 1023L) << 52));
// Where that holds.
const VECTOR(SIGNED(D)) is_ordinary = isfinite(x) & (fabs(x) > K(extended ? DBL_MIN : 0)) &
                                      (fabs(y) <= K(extended ? 32 : 0x1p20)) &
                                      (fabs(CONVERT(T, product)) < K(700)) &
                                      ((x > K(0)) | (y == rint(y)));
#undef MULTIPLY_ADD
