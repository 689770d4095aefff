// It has the sign of the divisor.
#if IS_FLOAT(D)
#include "functions/divide_floats.h"
return IF(rest == K(0), copysign(K(0), y), IF((rest < K(0)) ^ (y < K(0)), rest + y, rest));
#else
#include "functions/divide_integers.h"
return rest + IF(OVERSHOOTS, y, K(0));
#endif
