// For kernels that add elements of the type INPUT into ones of OUTPUT, as the type TERM.

#define WIDTH 1
#include "dtype.h"

typedef STORED(INPUT) Input;
typedef STORED(OUTPUT) Output;
typedef COMPUTED(TERM) Term;

INLINE Term term_of_output(Output y) { return DECODE_ONE(OUTPUT, y); }

INLINE Term term_of_input(Input x) {
#if INPUT == OUTPUT
  return DECODE_ONE(INPUT, x);
#else
  return CAST_ONE(INPUT, OUTPUT, DECODE_ONE(INPUT, x));
#endif
}

INLINE Output output_of(Term term) { return ENCODE_ONE(OUTPUT, CAST_ONE(TERM, OUTPUT, term)); }
