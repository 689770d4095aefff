// OpenCL takes the count modulo the width, where NumPy shifts all the bits out.
const V count = y & K(8 * sizeof(T) - 1);
return IF(count == y, WRAP(BITS(x) << BITS(count)), K(0));
