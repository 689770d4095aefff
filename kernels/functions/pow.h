#if IS_FLOAT(D)
if (!ANY_LANE(y != K(2))) return x * x;
return IF(y == K(2), x* x, pow(x, y));
#else
// A negative power is cut toward zero, which leaves something only of 1 and -1.
V power = IF((y < K(0)) & ((x != SIGN(x)) | (x == K(0))), K(0), K(1));
for (y = IF(y < K(0), y& K(1), y); ANY_LANE(y != K(0)); y = y >> K(1)) {
  power = IF((y & K(1)) != K(0), WRAP(BITS(power) * BITS(x)), power);
  x = WRAP(BITS(x) * BITS(x));
}
return power;
#endif
