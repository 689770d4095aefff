#if IS_FLOAT(D)
// Python's method, which agrees with `remainder` where floor(x / y) would not.
#include "functions/divide_floats.h"
const V quotient = (x - rest) / y - IF((rest != K(0)) & ((rest < K(0)) ^ (y < K(0))), K(1), K(0));
const V below = floor(quotient);
const V nearest = IF(quotient - below > K(0.5f), below + K(1), below);
return IF(y == K(0), x / y, IF(quotient == K(0), copysign(K(0), x / y), nearest));
#else
#include "functions/divide_integers.h"
const V floored = quotient - IF(OVERSHOOTS, K(1), K(0));
return IF(y == K(0), K(0), IF(y == divisor, floored, WRAP(-BITS(x))));
#endif
