#if IS_FLOAT(D)
if (!ANY_LANE(y != K(2))) return x * x;
return IF(y == K(2), x* x, pow(x, y));
#else
// A negative power, which check_exponents() reports, gives 0.
V power = IF(y < K(0), K(0), K(1));
for (; ANY_LANE(y > K(0)); y = y >> K(1)) {
  power = IF((y & K(1)) != K(0), WRAP(BITS(power) * BITS(x)), power);
  x = WRAP(BITS(x) * BITS(x));
}
return power;
#endif
