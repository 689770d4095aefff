// pow and cbrt.

// log x as a high and a low part, with some 12 bits more than the type has.
MATH Reals long_log(Reals x, Reals* low) {
  Reals e;
  const Reals f = split_log(x, &e);
  const Reals inverse = R(1) / (f + R(2));
  const Reals s = f * inverse;
  const Reals s_low = fma(-s, f, fma(s, R(-2), f)) * inverse;
  const Reals square = s * s;
  const Reals cube = s * square;
  const Reals cube_low = fma(s, fma(s, s, -square), fma(s, square, -cube));
  const Reals term = cube * TWO_THIRDS;

  const Reals two_thirds_low = R(EITHER(-0x1.555556p-26f, 0x1.5555555555555p-55));
  Reals rest = fma(cube_low, TWO_THIRDS, fma(cube, TWO_THIRDS, -term));
  rest = fma(s_low, fma(square, R(2), R(2)), rest);
  const Reals twos = e * LN2;
  rest += fma(e, LN2_LOW, fma(e, LN2, -twos));
  Reals first_lost, second_lost;
  const Reals sum = add_exactly(add_exactly(twos, s + s, &first_lost), term, &second_lost);
  rest += first_lost + second_lost;
  return add_exactly(sum, fma(cube, fma(square, log_series(square), two_thirds_low), rest), low);
}

MATH Reals cpu_pow(Reals x, Reals y) {
  const Reals a = fabs(x);
  Reals low;
  const Reals logarithm = long_log(a, &low);
  const Reals product = y * logarithm;
  const Reals product_low = fma(y, low, fma(y, logarithm, -product));
  Reals shifted;
  const Reals fraction = split_exp(product, product_low, &shifted);
  const Reals power = join_exp(fraction, shifted);
  const Wholes usual = (a > R(0)) & (a < R(INFINITY)) & (fabs(product) < EXP_BOUND);
  if (!ANY_LANE(!usual | (x < R(0)))) return power;

  const Reals extreme = y * whole_domain(a, logarithm);
  const Reals other = extreme > R(0) ? R(INFINITY) : extreme < R(0) ? R(0) : extreme;
  const Wholes is_one = (y == R(0)) | (x == R(1)) | ((a == R(1)) & (y == y));
  const Reals magnitude = is_one ? R(1) : usual ? power : other;
  const Reals if_whole = R(0.5f) * y != rint(R(0.5f) * y) ? with_sign_of(x, magnitude) : magnitude;
  return y == rint(y) ? if_whole : ((x < R(0)) & (a < R(INFINITY))) ? R(NAN) : magnitude;
}

// Of a positive, normal number, to most of the type's bits.
MATH Reals inverse_cbrt(Reals a) {
  // A third of the bits is a third of the logarithm, which gives the inverse root within 4%.
  const Bits third = (BITS_OF(a) >> EITHER(16, 32)) * EITHER(0x5555U, 0x55555555UL);
  Reals inverse = REALS_OF(EITHER(0x54A21D2AU, 0x553EF0FF00000000UL) - third);
  UNROLL for (int step = 0; step < EITHER(1, 2); ++step) {
    const Reals error = fma(-a * inverse, inverse * inverse, R(1));
    const Reals series = fma(fma(error, R(14) / R(81), R(2) / R(9)), error, R(1) / R(3));
    inverse = fma(inverse * error, series, inverse);
  }
  return inverse;
}

MATH Reals cpu_cbrt(Reals x) {
  // A tiny number is scaled, so that the residual does not underflow.
  const Wholes tiny = fabs(x) < R(0x1p-60f);
  const Reals a = fabs(x) * (tiny ? R(0x1p96f) : R(1));
  const Reals inverse = inverse_cbrt(a);
  const Reals rough = a * inverse * inverse;
  const Reals square = rough * rough;
  const Reals residual = fma(fma(rough, rough, -square), rough, fma(square, rough, -a));
  const Reals root = fma(residual, inverse * inverse * (R(-1) / R(3)), rough);
  return ((a > R(0)) & (a < R(INFINITY))) ? with_sign_of(x, root * (tiny ? R(0x1p-32f) : R(1))) : x;
}
