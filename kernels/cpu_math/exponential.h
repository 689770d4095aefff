// exp and the functions that are made of it. All write x as k ln 2 + r, with |r| up to ln 2 / 2.

// (exp r - 1 - r) / r^2
POLYNOMIAL(exp_series,
           (0.5f, 0.16666667f, 0.041666463f, 0.0083333105f, 0.0013933751f, 0.00019891103f),
           (0.5, 0.1666666666666667, 0.04166666666666667, 0.00833333333332607,
            0.0013888888888883703, 0.00019841269875048905, 2.480158732571076e-05,
            2.755725511097889e-06, 2.755727343657049e-07, 2.510533724466521e-08,
            2.091477283224809e-09))

MATH Reals reduced_expm1(Reals r, Reals r_low) {
  const Reals sum = r + r_low;
  return r + fma(sum * sum, exp_series(sum), r_low);
}

// Gives exp r - 1 for x + x_low, and k + SHIFTER.
MATH Reals split_exp(Reals x, Reals x_low, Reals* shifted) {
  *shifted = fma(x, LOG2E, SHIFTER);
  const Reals minus_k = SHIFTER - *shifted;
  return reduced_expm1(fma(minus_k, LN2, x), fma(minus_k, LN2_LOW, x_low));
}

MATH Reals two_to_the(Bits k) { return REALS_OF((k << FRACTION_BITS) + BITS_OF(R(1))); }

// (1 + fraction) 2^k, in two steps so that it may be subnormal or infinite.
MATH Reals join_exp(Reals fraction, Reals shifted) {
  const Bits first = BITS_OF(shifted) >> 1;
  const Reals scale = two_to_the(first);
  return fma(fraction, scale, scale) * two_to_the(BITS_OF(shifted) - first);
}

// Beyond this, exp is 0 or infinite.
#define EXP_BOUND R(EITHER(105, 746))

MATH Reals cpu_exp(Reals x) {
  Reals shifted;
  const Reals fraction =
      split_exp(no_more_than(no_less_than(x, -EXP_BOUND), EXP_BOUND), -R(0), &shifted);
  return join_exp(fraction, shifted);
}

MATH Reals cpu_exp2(Reals x) {
  x = no_more_than(no_less_than(x, -EXP_BOUND * LOG2E), EXP_BOUND * LOG2E);
  const Reals shifted = x + SHIFTER;
  const Reals rest = x - (shifted - SHIFTER);
  return join_exp(reduced_expm1(rest * LN2, rest * LN2_LOW), shifted);
}

// (exp x - 1) / 16, which is finite wherever cosh is. x is -40 or more.
MATH Reals sixteenth_of_expm1(Reals x) {
  Reals shifted;
  const Reals fraction = split_exp(no_more_than(x, R(EITHER(90, 711))), -R(0), &shifted);
  const Reals scale = two_to_the(BITS_OF(shifted) - 4);
  return fma(fraction, scale, scale - R(0.0625f));
}

MATH Reals cpu_expm1(Reals x) {
  return fabs(x) < NEGLIGIBLE * NEGLIGIBLE ? x
                                           : R(16) * sixteenth_of_expm1(no_less_than(x, R(-40)));
}

MATH Reals cpu_sinh(Reals x) {
  const Reals t = sixteenth_of_expm1(fabs(x));
  return fabs(x) < NEGLIGIBLE ? x : with_sign_of(x, fma(t, R(8), t / fma(t, R(2), R(0.125f))));
}

MATH Reals cpu_cosh(Reals x) {
  const Reals rising = fma(sixteenth_of_expm1(fabs(x)), R(8), R(0.5f));
  return rising + R(0.25f) / rising;
}

MATH Reals cpu_tanh(Reals x) {
  const Reals t = sixteenth_of_expm1(no_more_than(R(2) * fabs(x), R(40)));
  return fabs(x) < NEGLIGIBLE ? x : with_sign_of(x, t / (t + R(0.125f)));
}
