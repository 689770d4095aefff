// Shorter functions for float16, whose values are all normal as floats, and whose results keep 11
// bits. They are within 0.05 of its ulps.

// log2(1 + f) / f
POLYNOMIAL(log2_quotient,
           (1.4427004f, -0.72119576f, 0.47992557f, -0.36692578f, 0.3168982f, -0.20228927f), ())

MATH Reals cpu_log2_of_half(Reals x) {
  const Wholes e = WHOLES_OF(BITS_OF(x) - BITS_OF(R(M_SQRT1_2_F))) >> FRACTION_BITS;
  const Reals f = REALS_OF(BITS_OF(x) - (BITS_OF(e) << FRACTION_BITS)) - R(1);
  return whole_domain(x, fma(f, log2_quotient(f), CONVERT(float, e)));
}

MATH Reals cpu_log_of_half(Reals x) { return cpu_log2_of_half(x) * LN2; }
MATH Reals cpu_log10_of_half(Reals x) { return cpu_log2_of_half(x) * R(0x1.344136p-2f); }

// Where x is not negligible, 1 + x is exact.
MATH Reals cpu_log1p_of_half(Reals x) {
  return fabs(x) < NEGLIGIBLE ? x : cpu_log_of_half(x + R(1));
}

MATH Reals cpu_cbrt_of_half(Reals x) {
  const Reals inverse = inverse_cbrt(fabs(x));
  return ((x != R(0)) & (fabs(x) < R(INFINITY))) ? x * inverse * inverse : x;
}
