// C's `quotient` and `rest`, by a `divisor` that is 1 where y would trap: at 0, and at -1.
const V divisor = IF((y == K(0)) | (y == K(IS_SIGNED(D) ? -1 : 0)), K(1), y);
const V quotient = x / divisor;
const V rest = x - quotient * divisor;
// Whether the quotient was rounded up.
#define OVERSHOOTS ((rest != K(0)) & ((rest ^ y) < K(0)))
