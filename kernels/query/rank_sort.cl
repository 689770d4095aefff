// Stable sort of short rows in one launch: each element counts those that come before it. With
// ORDER it writes positions instead of elements.

#define WIDTH 1
#include "query/key.h"

kernel void rank_sort(global const Bits* x, long x_start, global Result* y, long y_start, long size,
                      int length, int share) {
  const long first = get_global_id(0) * (long)share;
  long row = first - first % length;
  int column = first - row;
  for (int left = min(size - first, (long)share); left > 0; --left) {
    global const Bits* elements = x + x_start + row;
    const Bits key = key_of(elements[column]);
    int rank = 0;
    for (int i = 0; i < length; ++i) {
      const Bits other = key_of(elements[i]);
      rank += (other < key) | ((other == key) & (i < column));
    }
    y[y_start + row + rank] = ORDER ? (Result)column : (Result)elements[column];
    if (++column == length) {
      column = 0;
      row += length;
    }
  }
}
