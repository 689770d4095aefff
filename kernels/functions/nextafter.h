#if IS_HALF(D)
// The step is one of the stored type, whose bits count up with the magnitude.
const VECTOR(int) bits = CONVERT(int, ENCODE(D, IF(x == K(0), copysign(x, y), x)));
const VECTOR(int) next = IF((x == K(0)) | ((y > x) ^ (x < K(0))), bits + 1, bits - 1);
const V stepped = DECODE(D, CONVERT(ushort, next));
#else
const V stepped = nextafter(x, y);
#endif
return IF(isunordered(x, y), x + y, IF(x == y, y, stepped));
