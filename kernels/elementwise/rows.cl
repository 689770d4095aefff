// Element-wise work on a CPU, along rows. Each work item computes SHARE consecutive elements, WIDTH
// at a time.
//
// Macros: those of layout.h, whose arrays are the outputs and then the inputs; those of program.h;
// and Variant::macros().

// A flat array has one partial vector in all. Giving that no code of its own, and no unrolled
// loops, shortens the build by more than half.
#if FLAT
#define EACH_LANE ROLLED
#endif

#include "program.h"

#include "access.h"
#include "layout.h"

#define STEP(array, access) \
  (access == STRIDED ? layout.strides[array][RANK - 1] : access != REPEATED)
#define ADDRESS(pointer, array, access) (pointer + start[array] + column * STEP(array, access))

#define READ(i, type)                                                         \
  READ_FROM(STORED(type), read##i, ADDRESS(in##i, RESULTS + i, IN_ACCESS##i), \
            STEP(RESULTS + i, IN_ACCESS##i), IN_ACCESS##i)                    \
  const VALUES(type) input##i = DECODE(type, read##i);

#define WRITE(i, type)                                                         \
  const VECTOR(STORED(OUT_TYPE##i)) written##i = ENCODE_RESULT(i, type);       \
  WRITE_TO(STORED(OUT_TYPE##i), written##i, ADDRESS(out##i, i, OUT_ACCESS##i), \
           STEP(i, OUT_ACCESS##i), OUT_ACCESS##i)

#define EVALUATE FOR_INPUTS(READ) COMPUTE FOR_RESULTS(WRITE)

// A vector of bytes is a fraction of a CPU's register, and so little work that the loop around it
// would take longer. Such results are stored a cache line at a time.
#define IS_BYTE(i, type) &&sizeof(STORED(OUT_TYPE##i)) == 1
#define BYTE_RESULTS (true FOR_RESULTS(IS_BYTE))
#define DECLARE_LINE(i, type)                      \
  union {                                          \
    VECTOR(STORED(OUT_TYPE##i)) parts[64 / WIDTH]; \
    uint16 all;                                    \
  } line##i;
#define WRITE_PART(i, type) line##i.parts[part] = ENCODE_RESULT(i, type);
#define WRITE_LINE(i, type)                                                           \
  if (OUT_ACCESS##i == STREAMED) {                                                    \
    __builtin_nontemporal_store(line##i.all, (global uint16*)(out##i + column - 64)); \
  } else {                                                                            \
    __builtin_memcpy(out##i + column - 64, &line##i.all, 64);                         \
  }
#define EVALUATE_LINE                                                       \
  {                                                                         \
    FOR_RESULTS(DECLARE_LINE)                                               \
    UNROLL for (int part = 0; part < 64 / WIDTH; ++part, column += WIDTH) { \
      const int count = WIDTH;                                              \
      FOR_INPUTS(READ) COMPUTE FOR_RESULTS(WRITE_PART)                      \
    }                                                                       \
    FOR_RESULTS(WRITE_LINE)                                                 \
  }

// The commonest layout is one dense row from the start of each array. Its size is all that need be
// passed, which shortens the launch.
#if FLAT
kernel void elementwise(ulong size OUTPUT_PARAMETERS INPUT_PARAMETERS) {
  const Layout layout = {1, {(long)size}};
#else
kernel void elementwise(const Layout layout OUTPUT_PARAMETERS INPUT_PARAMETERS) {
#endif
  MAP_CONSTANTS();
  const ulong length = layout.shape[RANK - 1];
  // Rows are counted in whole vectors, so that no vector spans two of them.
  const ulong padded = (length + WIDTH - 1) / WIDTH * WIDTH;
  const ulong first = get_global_id(0) * (ulong)SHARE;
  ulong row = RANK == 1 ? 0 : first / padded;
  long column = first - row * padded;

  for (int left = SHARE; left > 0 && row < (ulong)layout.rows; ++row, column = 0) {
    long start[ARRAYS];
    locate_row(start, &layout, row);
#if FLAT
#if NATIVE_CPU
    if (BYTE_RESULTS && IS_BRIEF && column + SHARE <= (long)length) {
      for (const long end = column + SHARE; column < end;) EVALUATE_LINE
      break;
    }
#endif
    ROLLED for (; left > 0 && column < (long)length; left -= WIDTH, column += WIDTH) {
      const long count = length - column;
      EVALUATE
    }
#elif STEPS_BACK
    for (; left > 0 && column < (long)length; left -= WIDTH, column += WIDTH) {
      column = min(column, (long)length - WIDTH);
      const int count = WIDTH;
      EVALUATE
    }
#else
  for (; left > 0 && column + WIDTH <= (long)length; left -= WIDTH, column += WIDTH) {
    const int count = WIDTH;
    EVALUATE
  }
  if (WIDTH > 1 && left > 0 && column < (long)length) {
    const int count = length - column;
    EVALUATE
    left -= WIDTH;
  }
#endif
    if (RANK == 1) break;
  }
  if (STREAMING) END_STREAM();
}
