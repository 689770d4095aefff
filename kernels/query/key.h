// Sorting sees elements as unsigned integers of their size, REAL, and maps those to keys in NumPy's
// order. SIGNED is set for signed integers, and INFINITE holds a float type's infinity, or else 0.

#include "vector.h"

typedef REAL Bits;

// A kernel with ORDER set writes positions.
#if defined(ORDER) && ORDER
typedef long Result;
#else
typedef Bits Result;
#endif

#define SIGN_BIT ((Bits)((Bits)1 << (8 * sizeof(Bits) - 1)))
#define LAST_KEY ((Bits)(~(Bits)0))

// Defines both ways for T, which is Bits or a vector of them. The two zeros have one key, and so
// have all NaN, which come last. The way back gives each of those keys just one value.
#define DEFINE_KEYS(T, to_key, to_bits)                                           \
  INLINE T to_key(T bits) {                                                       \
    if (INFINITE == 0) return SIGNED ? bits ^ SIGN_BIT : bits;                    \
    const T magnitude = bits & (SIGN_BIT - 1);                                    \
    const T key = bits >= SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude; \
    return magnitude > (Bits)INFINITE ? LAST_KEY : key;                           \
  }                                                                               \
  INLINE T to_bits(T key) {                                                       \
    if (INFINITE == 0) return SIGNED ? key ^ SIGN_BIT : key;                      \
    return key >= SIGN_BIT ? key - SIGN_BIT : SIGN_BIT | (SIGN_BIT - key);        \
  }

DEFINE_KEYS(Bits, key_of, bits_of_key)

// Copies a row's zeros and NaN, in their first order, to where their keys were sorted.
INLINE void copy_zeros_and_nans(global const Bits* x, long length, global Bits* zeros,
                                global Bits* nans) {
  for (long i = 0; i < length; ++i) {
    const Bits magnitude = x[i] & (SIGN_BIT - 1);
    if (magnitude == 0) *zeros++ = x[i];
    if (magnitude > (Bits)INFINITE) *nans++ = x[i];
  }
}
