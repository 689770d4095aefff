// The trigonometric functions and their inverses.

// (sin r - r) / r^3 and (cos r - 1 + r^2 / 2) / r^4, from r^2, for |r| up to pi / 4.
POLYNOMIAL(sin_series, (-0.16666664f, 0.008332723f, -0.00019582524f),
           (-0.16666666666666663, 0.008333333333330684, -0.00019841269836362113,
            2.755731589908745e-06, -2.5051089888500053e-08, 1.591513837397633e-10))
POLYNOMIAL(cos_series, (0.041666664f, -0.0013888278f, 2.4542564e-05f),
           (0.041666666666666664, -0.001388888888888723, 2.480158729851767e-05,
            -2.755731714444461e-07, 2.0876120020701785e-09, -1.1380761312687717e-11))

// Gives the sine and cosine of r, and the low bits of k, where |x| = k pi / 2 + r.
MATH Bits split_angle(Reals x, Reals* sine, Reals* cosine) {
  const Reals shifted = fma(fabs(x), R(EITHER(M_2_PI_F, M_2_PI)), SHIFTER);
  const Reals minus_k = SHIFTER - shifted;
  const Reals rough = fma(minus_k, HALF_PI, fabs(x));
  const Reals correction = minus_k * HALF_PI_LOW;
  Reals r_low;
  const Reals r = add_exactly(rough, correction, &r_low);
  const Reals half_pi_lowest = R(EITHER(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110));
  r_low += fma(minus_k, half_pi_lowest, fma(minus_k, HALF_PI_LOW, -correction));
  const Reals square = r * r;
  *sine = r + fma(r * square, sin_series(square), r_low);
  *cosine = fma(square, fma(square, cos_series(square), R(-0.5f)), fma(-r, r_low, R(1)));
  return BITS_OF(shifted);
}

MATH Reals sine_in_quadrant(Bits k, Reals sine, Reals cosine) {
  return with_sign_of(REALS_OF(k << EITHER(30, 62)), (k & 1) == 0 ? sine : cosine);
}

// Angles so large that they need more of pi than that go to the driver's function, a lane at a
// time.
#define WITH_HUGE_ANGLES(function, x, usual)                                           \
  const Wholes huge = fabs(x) > R(EITHER(0x1p17f, 0x1p45));                            \
  if (!ANY_LANE(huge)) return usual;                                                   \
  ONE lanes[WIDTH];                                                                    \
  STORE(x, lanes);                                                                     \
  ROLLED for (int lane = 0; lane < WIDTH; ++lane) lanes[lane] = function(lanes[lane]); \
  return huge ? LOAD(lanes) : usual

MATH Reals cpu_sin(Reals x) {
  Reals sine, cosine;
  const Bits k = split_angle(x, &sine, &cosine);
  const Reals usual = with_sign_of(x, sine_in_quadrant(k, sine, cosine));
  WITH_HUGE_ANGLES(sin, x, usual);
}

MATH Reals cpu_cos(Reals x) {
  Reals sine, cosine;
  const Bits k = split_angle(x, &sine, &cosine);
  const Reals usual = sine_in_quadrant(k + 1, sine, cosine);
  WITH_HUGE_ANGLES(cos, x, usual);
}

MATH Reals cpu_tan(Reals x) {
  Reals sine, cosine;
  const Wholes even = (split_angle(x, &sine, &cosine) & 1) == 0;
  const Reals usual = with_sign_of(x, (even ? sine : -cosine) / (even ? cosine : sine));
  WITH_HUGE_ANGLES(tan, x, usual);
}

// (atan t - t) / t^3, from t^2, for t up to 1.
POLYNOMIAL(atan_series,
           (-0.3333333f, 0.1999974f, -0.14278568f, 0.110337645f, -0.0865688f, 0.06250169f,
            -0.03587154f, 0.013507771f, -0.0023869972f),
           (-0.3333333333333333, 0.19999999999999554, -0.14285714285648404, 0.11111111107234799,
            -0.09090908969557403, 0.07692305354678655, -0.06666636435777692, 0.05882074956371294,
            -0.05261265735709454, 0.04752086773576656, -0.04308119655330471, 0.03872640214042632,
            -0.033750132001619734, 0.027567942297344678, -0.020238706986393514,
            0.012756172907694298, -0.006575683344151699, 0.002622977891906089,
            -0.0007518472526973822, 0.0001368724853148122, -1.1832505417555692e-05))

// `quarters` right angles less `angle`.
MATH Reals short_of(Reals quarters, Reals angle) {
  return fma(quarters, HALF_PI, fma(quarters, HALF_PI_LOW, -angle));
}

// The angle whose tangent is t, or 1 / t if `steep`.
MATH Reals first_quadrant(Reals t, Wholes steep) {
  const Reals angle = fma(t * t * t, atan_series(t * t), t);
  return steep ? short_of(R(1), angle) : angle;
}

MATH Reals cpu_atan(Reals x) {
  const Wholes steep = fabs(x) > R(1);
  return with_sign_of(x, first_quadrant(steep ? R(1) / fabs(x) : fabs(x), steep));
}

MATH Reals cpu_atan2(Reals y, Reals x) {
  const Wholes steep = fabs(y) > fabs(x);
  const Reals ratio = fabs((steep ? x : y) / (steep ? y : x));
  // Two zeros and two infinities have no ratio.
  const Reals t = fabs(x) != fabs(y) ? ratio : x == R(0) ? R(0) : R(1);
  const Reals angle = first_quadrant(t, steep);
  return with_sign_of(y, WHOLES_OF(x) < 0 ? short_of(R(2), angle) : angle);
}

// (asin t - t) / t^3, from t^2, for t up to 1 / 2.
POLYNOMIAL(asin_series, (0.16666673f, 0.07498855f, 0.04500138f, 0.026554542f, 0.038085025f),
           (0.1666666666666665, 0.07500000000020764, 0.044642857103423646, 0.03038194736709848,
            0.02237204763174451, 0.017355259955786323, 0.013929652902326633, 0.011875494382636922,
            0.0078029494773533175, 0.01603551434914882, -0.010749050339697808,
            0.028169218060881414))

// asin a, or if `steep`, acos a.
MATH Reals smaller_angle(Reals a, Wholes steep) {
  const Reals square = steep ? fma(a, R(-0.5f), R(0.5f)) : a * a;
  const Reals t = steep ? R(2) * sqrt(square) : a;
  return fma(t * square, asin_series(square), t);
}

MATH Reals cpu_asin(Reals x) {
  const Wholes steep = fabs(x) > R(0.5f);
  const Reals angle = smaller_angle(fabs(x), steep);
  return with_sign_of(x, steep ? short_of(R(1), angle) : angle);
}

MATH Reals cpu_acos(Reals x) {
  const Wholes steep = fabs(x) > R(0.5f);
  const Reals angle = smaller_angle(fabs(x), steep);
  return !steep ? short_of(R(1), with_sign_of(x, angle)) : x < R(0) ? short_of(R(2), angle) : angle;
}
