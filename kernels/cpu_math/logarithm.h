// log and the functions that are made of it. All write x as 2^e (1 + f), with 1 + f within a factor
// of sqrt(2) of 1. Then log(1 + f) = 2 s + 2 s^3 / 3 + ..., where s = f / (2 + f).

#define TWO_THIRDS R(EITHER(0x1.555556p-1f, 0x1.5555555555555p-1))

// The terms after those two, over s^5, from s^2.
POLYNOMIAL(log_series, (0.40000015f, 0.28562236f, 0.23048232f),
           (0.40000000000000024, 0.2857142857133851, 0.2222222227110069, 0.18181808247814057,
            0.15385574776827135, 0.13285958087797103, 0.12913609606437132))

// Gives f and e for a positive, finite x.
MATH Reals split_log(Reals x, Reals* e) {
  const Wholes subnormal = x < R(EITHER(FLT_MIN, DBL_MIN));
  const Bits bits = BITS_OF(subnormal ? x * R(0x1p64f) : x);
  const Bits exponent =
      BITS_OF(WHOLES_OF(bits - BITS_OF(R(EITHER(M_SQRT1_2_F, M_SQRT1_2)))) >> FRACTION_BITS);
  *e = REALS_OF(exponent + BITS_OF(SHIFTER)) - (subnormal ? SHIFTER + R(64) : SHIFTER);
  return REALS_OF(bits - (exponent << FRACTION_BITS)) - R(1);
}

// log(1 + f) - f
MATH Reals log_tail(Reals f) {
  const Reals s = f / (f + R(2));
  const Reals square = s * s;
  return s * fma(square, fma(square, log_series(square), TWO_THIRDS), -f);
}

// A logarithm of any x, from what it is if x is positive and finite.
MATH Reals whole_domain(Reals x, Reals logarithm) {
  const Reals other = x < R(0) ? R(NAN) : x == R(0) ? R(-INFINITY) : x;
  return ((x > R(0)) & (x < R(INFINITY))) ? logarithm : other;
}

// log x + small + twos ln 2
MATH Reals log_plus(Reals x, Reals small, Reals twos) {
  Reals e;
  const Reals f = split_log(x, &e);
  e += twos;
  return whole_domain(x, fma(e, LN2, f + fma(e, LN2_LOW, log_tail(f) + small)));
}

// log(1 + x) + twos ln 2
MATH Reals log1p_plus(Reals x, Reals twos) {
  const Reals sum = x + R(1);
  return log_plus(sum, (x - (sum - R(1))) / sum, twos);
}

MATH Reals cpu_log(Reals x) { return log_plus(x, -R(0), -R(0)); }
MATH Reals cpu_log1p(Reals x) { return x == R(0) ? x : log1p_plus(x, -R(0)); }

MATH Reals cpu_log2(Reals x) {
  Reals e;
  const Reals f = split_log(x, &e);
  return whole_domain(x, e + fma(f, LOG2E, fma(log_tail(f), LOG2E, f * LOG2E_LOW)));
}

MATH Reals cpu_log10(Reals x) {
  const Reals of_e = R(EITHER(0x1.bcb7b2p-2f, 0x1.bcb7b1526e50ep-2));
  const Reals of_e_low = R(EITHER(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57));
  const Reals of_2 = R(EITHER(0x1.344136p-2f, 0x1.34413509f79ffp-2));
  const Reals of_2_low = R(EITHER(-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59));
  Reals e;
  const Reals f = split_log(x, &e);
  const Reals low = fma(log_tail(f), of_e, fma(f, of_e_low, e * of_2_low));
  return whole_domain(x, fma(e, of_2, fma(f, of_e, low)));
}

// Where the square of x might overflow, both of these are log 2x.
MATH Reals cpu_asinh(Reals x) {
  const Reals a = fabs(x);
  const Wholes large = a > R(0x1p28f);
  const Reals excess = a * a / (R(1) + sqrt(fma(a, a, R(1))));
  return with_sign_of(x, log1p_plus(large ? a - R(1) : a + excess, large ? R(1) : R(0)));
}

MATH Reals cpu_acosh(Reals x) {
  const Reals t = x - R(1);
  const Wholes large = x > R(0x1p28f);
  const Reals result = log1p_plus(large ? t : t + sqrt(fma(t, t, t + t)), large ? R(1) : R(0));
  return x < R(1) ? R(NAN) : result;
}

MATH Reals cpu_atanh(Reals x) {
  const Reals a = fabs(x);
  return with_sign_of(x, R(0.5f) * log1p_plus((a + a) / (R(1) - a), -R(0)));
}
