// Every element-wise kernel. Each work item computes SHARE consecutive elements, WIDTH at a time.
//
// The generator defines PARAMETERS, which name the arrays `array0`, `array1` and so on, and
// EVALUATE, which READs the inputs, computes, and WRITEs the results.

#include "vector.h"

#include "layout.h"

// How an array is accessed along a row. It mirrors Access in elementwise/program.hpp.
enum { ALIGNED, DENSE, REPEATED, STRIDED, STREAMED };

#define STEP(array) layout.strides[array][RANK - 1]
#define ADDRESS(i, access) \
  (array##i + start[i] + column * (access == STRIDED ? STEP(i) : access != REPEATED))

#define READ(T, value, i, access)                                                         \
  VECTOR(T) value;                                                                        \
  if (access == REPEATED) {                                                               \
    value = SPLAT(T, *ADDRESS(i, access));                                                \
  } else if (access == STRIDED || count < WIDTH) {                                        \
    GATHER(T, value, ADDRESS(i, access), (access == STRIDED ? STEP(i) : 1), count, (T)1); \
  } else if (access == DENSE) {                                                           \
    value = LOAD(ADDRESS(i, access));                                                     \
  } else {                                                                                \
    value = LOAD_ALIGNED(T, ADDRESS(i, access));                                          \
  }

#define WRITE(T, value, i, access)                                                   \
  if (access == STRIDED || count < WIDTH) {                                          \
    SCATTER(T, value, ADDRESS(i, access), (access == STRIDED ? STEP(i) : 1), count); \
  } else if (access == DENSE) {                                                      \
    STORE(value, ADDRESS(i, access));                                                \
  } else if (access == STREAMED) {                                                   \
    STREAM(T, value, ADDRESS(i, access));                                            \
  } else {                                                                           \
    STORE_ALIGNED(T, value, ADDRESS(i, access));                                     \
  }

// The commonest layout is one dense row from the start of each array. Its size is all that need be
// passed, which shortens the launch.
#if FLAT
kernel void elementwise(ulong size, PARAMETERS) {
  const Layout layout = {1, {(long)size}};
#else
kernel void elementwise(const Layout layout, PARAMETERS) {
#endif
  const ulong length = layout.shape[RANK - 1];
  // Rows are counted in whole vectors, so that no vector spans two of them.
  const ulong padded = (length + WIDTH - 1) / WIDTH * WIDTH;
  const ulong first = get_global_id(0) * (ulong)SHARE;
  ulong row = RANK == 1 ? 0 : first / padded;
  long column = first - row * padded;

  for (int left = SHARE; left > 0 && row < (ulong)layout.rows; ++row, column = 0) {
    long start[ARRAYS];
    locate_row(start, &layout, row);
    for (; left > 0 && column + WIDTH <= (long)length; left -= WIDTH, column += WIDTH) {
      const int count = WIDTH;
      EVALUATE
    }
    if (WIDTH > 1 && left > 0 && column < (long)length) {
      const int count = length - column;
      EVALUATE
      left -= WIDTH;
    }
    if (RANK == 1) break;
  }
  if (STREAMING) END_STREAM();
}
