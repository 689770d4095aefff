// Reading and writing the first `count` lanes of a vector, whose elements are `step` apart.

// How an array is accessed along a row. It mirrors Access in elementwise/variant.hpp.
enum { ALIGNED, DENSE, REPEATED, STRIDED, STREAMED };

// A CPU picks those from two vectors, which end where the elements do.
#if NATIVE_CPU && WIDTH > 1
#define IS_EVERY_OTHER(step) ((step) == 2)
#define LOAD_EVERY_OTHER(T, from) (VECTOR(T))(LOAD(from).even, LOAD((from) + WIDTH - 1).odd)
#else
#define IS_EVERY_OTHER(step) false
#define LOAD_EVERY_OTHER(T, from) SPLAT(T, 0)
#endif

#define READ_FROM(T, value, from, step, access)                             \
  VECTOR(T) value;                                                          \
  if (access == REPEATED) {                                                 \
    value = SPLAT(T, *from);                                                \
  } else if (access == STRIDED && count >= WIDTH && IS_EVERY_OTHER(step)) { \
    value = LOAD_EVERY_OTHER(T, from);                                      \
  } else if (access == STRIDED || count < WIDTH) {                          \
    GATHER(T, value, from, step, count, (T)1);                              \
  } else if (access == DENSE) {                                             \
    value = LOAD(from);                                                     \
  } else {                                                                  \
    value = LOAD_ALIGNED(T, from);                                          \
  }

#define WRITE_TO(T, value, to, step, access) \
  if (access == STRIDED || count < WIDTH) {  \
    SCATTER(T, value, to, step, count);      \
  } else if (access == DENSE) {              \
    STORE(value, to);                        \
  } else if (access == STREAMED) {           \
    STREAM(T, value, to);                    \
  } else {                                   \
    STORE_ALIGNED(T, value, to);             \
  }

// A result as its output stores it. Where they have one type, that is the only rounding it needs.
#define ENCODE_RESULT(i, type) \
  ENCODE_AS(type, OUT_TYPE##i, (type == OUT_TYPE##i ? unrounded##i : result##i))
