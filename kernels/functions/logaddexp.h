// Equal infinities have no difference.
const V distance = IF(x == y, K(0), fabs(x - y));
return fmax(x, y) + log1p(exp(-distance));
