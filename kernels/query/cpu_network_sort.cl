// Sorts short rows on a CPU, WIDTH at a time. Each row is one lane of the vectors that go through
// Batcher's merge exchange, whose comparisons do not depend on the values.
//
// Macros: those of key.h; WIDTH, which there are at least as many rows as; and LONGEST, for a row.

#include "query/key.h"

#include "turn.h"

typedef VECTOR(REAL) vector;

// Stores the transpose of WIDTH x WIDTH elements, from its row `first` on.
#define TURN(to, to_stride, from, from_stride, first)                  \
  do {                                                                 \
    vector block[WIDTH];                                               \
    LOAD_TURNED(vector, block, from, from_stride);                     \
    UNROLL for (int i = 0; i < WIDTH; ++i) {                           \
      if (i >= (first)) STORE(block[i], (to) + i * (long)(to_stride)); \
    }                                                                  \
  } while (0)

INLINE void exchange(local vector* keys, int length) {
  const int half_span = length < 2 ? 0 : 1 << (31 - clz(length - 1));
  for (int bit = half_span; bit > 0; bit /= 2) {
    for (int span = 2 * half_span, apart = bit, side = 0; span > bit; span /= 2) {
      // Each place whose `bit` is as in `side` meets the one `apart` from it.
      ROLLED for (int pair = 0, i = side; i + apart < length;
                  ++pair, i = pair + (pair & -bit) + side) {
        const vector low = keys[i];
        const vector high = keys[i + apart];
        keys[i] = low < high ? low : high;
        keys[i + apart] = low < high ? high : low;
      }
      apart = span / 2 - bit;
      side = bit;
    }
  }
}

INLINE void restore_row(global const Bits* x, global Bits* y, int length) {
  int lossy = 0;
  for (int i = 0; i < length; ++i) lossy |= x[i] == SIGN_BIT | key_of(x[i]) == LAST_KEY;
  if (!lossy) return;
  int negatives = 0;
  int numbers = 0;
  for (int i = 0; i < length; ++i) {
    negatives += key_of(x[i]) < SIGN_BIT;
    numbers += key_of(x[i]) != LAST_KEY;
  }
  copy_zeros_and_nans(x, length, y + negatives, y + numbers);
}

kernel GROUP_SIZE(1) void network_sort(global const Bits* x, long x_start, global Bits* y,
                                       long y_start, long rows, int length, long share) {
  local vector keys[LONGEST];
  local Bits* const lanes = (local Bits*)keys;
  const long end = min((long)(get_global_id(0) + 1) * share, rows);
  for (long next = get_global_id(0) * share; next < end; next += WIDTH) {
    // The last rows and columns step back over some that are done.
    const long top = min(next, rows - WIDTH);
    const int done = next - top;
    global const Bits* const from = x + x_start + top * length;
    global Bits* const to = y + y_start + top * length;
    const int turned = length < WIDTH ? 0 : length;

    ROLLED for (int left = 0; left < turned; left += WIDTH) {
      const int column = min(left, length - WIDTH);
      TURN(lanes + column * WIDTH, WIDTH, from + column, (long)length, 0);
    }
    ROLLED for (int column = turned; column < length; ++column) {
      UNROLL for (int i = 0; i < WIDTH; ++i) lanes[column * WIDTH + i] = from[i * length + column];
    }
    for (int i = 0; i < length * WIDTH; ++i) lanes[i] = key_of(lanes[i]);
    exchange(keys, length);
    for (int i = 0; i < length * WIDTH; ++i) lanes[i] = bits_of_key(lanes[i]);
    ROLLED for (int left = 0; left < turned; left += WIDTH) {
      const int column = min(left, length - WIDTH);
      TURN(to + column, length, lanes + column * WIDTH, WIDTH, done);
    }
    ROLLED for (int row = done; row < WIDTH; ++row) {
      ROLLED for (int i = turned; i < length; ++i) to[row * length + i] = lanes[i * WIDTH + row];
      if (INFINITE != 0) restore_row(from + row * length, to + row * length, length);
    }
  }
}
