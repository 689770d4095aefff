const V difference = x - y;
// Equal infinities have no difference.
const V distance = IF(x == y, K(0), fabs(difference));
// exp magnifies the rounding of the difference, so what that lost is found and put back.
const V of_y = difference - x;
const V lost = IF(fabs(difference) < K(1024), (x - (difference - of_y)) - (y + of_y), K(0));
const V ratio = exp(-distance);
return fmax(x, y) + log1p(ratio - ratio * IF(difference < K(0), -lost, lost));
