// Stable radix sort of short rows of 1 or 2 bytes on a CPU, each within the cache of one work item.
// With ORDER it writes positions instead of elements. A row has up to LONGEST elements.

#define WIDTH 1
#include "query/key.h"

#define DIGITS 256
#define PASSES ((int)sizeof(Bits))

typedef union {
  ushort of[DIGITS];
  ulong words[DIGITS / 4];
} Places;

// Turns counts into the places where each digit starts. Four share a word, and none overflows.
INLINE void start_places(Places* places) {
  ulong before = 0;
  for (int word = 0; word < DIGITS / 4; ++word) {
    const ulong sums = places->words[word] * 0x0001000100010001UL;
    places->words[word] = (sums << 16) + before * 0x0001000100010001UL;
    before += sums >> 48;
  }
}

kernel GROUP_SIZE(1) void short_radix_sort(global const Bits* x, long x_start, global Result* y,
                                           long y_start, long rows, int length, long share) {
  local ushort by_low_byte[PASSES > 1 ? LONGEST : 1];
  const long first = get_global_id(0) * share;
  for (long row = first; row < min(first + share, rows); ++row) {
    global const Bits* from = x + x_start + row * length;
    global Result* to = y + y_start + row * length;
    Places places[PASSES] = {};
    for (int i = 0; i < length; ++i) {
      const Bits key = key_of(from[i]);
      UNROLL for (int pass = 0; pass < PASSES; ++pass)++ places[pass].of[key >> 8 * pass & 255];
    }
    UNROLL for (int pass = 0; pass < PASSES; ++pass) start_places(&places[pass]);
    for (int i = 0; PASSES > 1 && i < length; ++i) {
      by_low_byte[places[0].of[key_of(from[i]) & 255]++] = i;
    }
    for (int turn = 0; turn < length; ++turn) {
      const int i = PASSES > 1 ? by_low_byte[turn] : turn;
      const Bits element = from[i];
      to[places[PASSES - 1].of[key_of(element) >> 8 * (PASSES - 1)]++] =
          ORDER ? (Result)i : (Result)element;
    }
  }
}
