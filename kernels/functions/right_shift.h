// OpenCL takes the count modulo the width, where NumPy shifts all the bits out.
const V count = y & K(8 * sizeof(T) - 1);
return IF(count == y, x >> count, IF(x < K(0), K(-1), K(0)));
