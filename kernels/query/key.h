// Sorting sees elements as unsigned integers of their size, REAL, and maps those to keys in NumPy's
// order. SIGNED is set for signed integers, and INFINITE holds a float type's infinity, or else 0.

#include "vector.h"

typedef REAL Bits;

#define SIGN_BIT ((Bits)((Bits)1 << (8 * sizeof(Bits) - 1)))
#define LAST_KEY ((Bits)(~(Bits)0))

// The two zeros have one key, and so have all NaN, which come last.
INLINE Bits key_of(Bits bits) {
  if (INFINITE == 0) return SIGNED ? bits ^ SIGN_BIT : bits;
  const Bits magnitude = bits & (SIGN_BIT - 1);
  const Bits key = bits >= SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude;
  return magnitude > (Bits)INFINITE ? LAST_KEY : key;
}

// The inverse, where a key has one value.
INLINE Bits bits_of_key(Bits key) {
  if (INFINITE == 0) return SIGNED ? key ^ SIGN_BIT : key;
  return key >= SIGN_BIT ? key - SIGN_BIT : SIGN_BIT | (SIGN_BIT - key);
}

// Copies a row's zeros and NaN, in their first order, to where their keys were sorted.
INLINE void copy_zeros_and_nans(global const Bits* x, long length, global Bits* zeros,
                                global Bits* nans) {
  for (long i = 0; i < length; ++i) {
    const Bits magnitude = x[i] & (SIGN_BIT - 1);
    if (magnitude == 0) *zeros++ = x[i];
    if (magnitude > (Bits)INFINITE) *nans++ = x[i];
  }
}
