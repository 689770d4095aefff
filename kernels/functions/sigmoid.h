// exp(-x) would overflow while the result is still a subnormal number.
const V small = exp(-fabs(x));
return IF(x < K(0), small, K(1)) / (K(1) + small);
