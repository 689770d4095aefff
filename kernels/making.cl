// Fills a contiguous array of DTYPE with values that depend only on their position.
//
// Elements come in blocks of 4 rows of 16. A column of a block has one random counter, whose four
// words serve its four elements, so a part of WIDTH columns is whole vectors whatever WIDTH is.
// Each work item makes SHARE parts.

#include "dtype.h"

// KIND. It mirrors Sequence in making.cpp.
#define RANGE 0
#define UNIFORM 1
#define NORMAL 2

#define COLUMNS 16

typedef COMPUTED(DTYPE) real;
typedef VALUES(DTYPE) vector;
typedef VECTOR(uint) words;

INLINE VECTOR(long) lane_numbers(void) {
  long lanes[WIDTH];
  UNROLL for (int lane = 0; lane < WIDTH; ++lane) lanes[lane] = lane;
  return LOAD(lanes);
}

#if KIND == RANGE

typedef real parameter;

INLINE void make_part(vector* rows, long block, long column, real first, real second) {
#pragma OPENCL FP_CONTRACT OFF
  UNROLL for (int row = 0; row < 4; ++row) {
    const VECTOR(long) index = lane_numbers() + ((block * 4 + row) * COLUMNS + column);
#if IS_FLOAT(DTYPE)
    rows[row] = first + CONVERT(COMPUTED(DTYPE), index) * (second - first);
#else
    const ulong step = (ulong)second - (ulong)first;
    rows[row] = CONVERT(COMPUTED(DTYPE), (ulong)first + CONVERT(ulong, index) * step);
#endif
  }
#if IS_FLOAT(DTYPE)
  // The first two are as given. The step can round or overflow, and adding 0 loses a zero's sign.
  if (block == 0 && column < 2) {
    real lanes[WIDTH];
    STORE(rows[0], lanes);
    UNROLL for (int lane = 0; lane < WIDTH; ++lane) {
      if (column + lane < 2) lanes[lane] = column + lane == 0 ? first : second;
    }
    rows[0] = LOAD(lanes);
  }
#endif
}

#else

typedef uint parameter;

INLINE words high_product(words x, uint y) {
  return CONVERT(uint, (CONVERT(ulong, x) * (ulong)y) >> 32);
}

// Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3".
INLINE void philox(words* x, VECTOR(long) counter, uint stream, uint key0, uint key1) {
  x[0] = CONVERT(uint, counter);
  x[1] = CONVERT(uint, counter >> 32);
  x[2] = SPLAT(uint, stream);
  x[3] = SPLAT(uint, KIND);
  UNROLL for (int step = 0; step < 10; ++step, key0 += 0x9E3779B9u, key1 += 0xBB67AE85u) {
    const words first = x[0];
    const words third = x[2];
    x[0] = high_product(third, 0xCD9E8D57u) ^ x[1] ^ key0;
    x[1] = third * 0xCD9E8D57u;
    x[2] = high_product(first, 0xD2511F53u) ^ x[3] ^ key1;
    x[3] = first * 0xD2511F53u;
  }
}

// A uniform value has only the bits that its type holds, so that none rounds up to 1.
#define FRACTION_BITS (KIND == NORMAL || DTYPE == FLOAT32 ? 24 : DTYPE == FLOAT16 ? 11 : 8)

INLINE void make_part(vector* rows, long block, long column, uint key0, uint key1) {
  const VECTOR(long) counter = lane_numbers() + (block * COLUMNS + column);
  words high[4];
  philox(high, counter, 0, key0, key1);
#if DTYPE == FLOAT64
  words low[4];
  philox(low, counter, 1, key0, key1);
  UNROLL for (int row = 0; row < 4; ++row) {
    rows[row] = CONVERT(double, high[row]) * 0x1p-32 + CONVERT(double, low[row] >> 11) * 0x1p-53;
  }
#else
  UNROLL for (int row = 0; row < 4; ++row) {
    rows[row] = CONVERT(float, high[row] >> (32 - FRACTION_BITS)) * (1.0f / (1 << FRACTION_BITS));
  }
#endif
#if KIND == NORMAL
  // The Box-Muller transform.
  UNROLL for (int row = 0; row < 4; row += 2) {
    const vector radius = sqrt((real)-2 * log((real)1 - rows[row]));
    const vector half_turns = (real)2 * rows[row + 1];
    rows[row] = radius * cospi(half_turns);
    rows[row + 1] = radius * sinpi(half_turns);
  }
#endif
}

#endif

kernel void make(global STORED(DTYPE) * out, long start, long size, parameter first,
                 parameter second) {
  ROLLED for (int done = 0; done < SHARE; ++done) {
    const long position = (get_global_id(0) * (long)SHARE + done) * WIDTH;
    const long block = position / COLUMNS;
    const long column = position % COLUMNS;
    if (block * 4 * COLUMNS + column >= size) return;
    vector rows[4];
    make_part(rows, block, column, first, second);
    UNROLL for (int row = 0; row < 4; ++row) {
      const long index = (block * 4 + row) * COLUMNS + column;
      const VECTOR(STORED(DTYPE)) value = ENCODE(DTYPE, rows[row]);
      if (index + WIDTH > size) {
        SCATTER(STORED(DTYPE), value, out + start + index, 1, size - index);
      } else if (IS_ALIGNED) {
        STORE_ALIGNED(STORED(DTYPE), value, out + start + index);
      } else {
        STORE(value, out + start + index);
      }
    }
  }
}
