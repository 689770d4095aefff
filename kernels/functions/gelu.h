// 1 + erf would cancel below zero. The bound keeps -inf from giving NaN.
const V bounded = IF(x < K(-64), K(-64), x);
return K(0.5f) * bounded * erfc(bounded * K(-0.70710678118654752440));
