// Copies a matrix with dense rows to one of another size, with zeros beyond the
// source's. Neither need be aligned, so neighbouring items take single, neighbouring elements.
//
// Macros: REAL, GROUP, and TURNS, the elements of a row that an item moves.

#define WIDTH 1
#include "vector.h"

typedef struct {
  long first;
  long stride;
  long rows;
  long columns;
} Rectangle;

kernel GROUP_SIZE(GROUP) void matmul_pad(const Rectangle target, global REAL* to,
                                         const Rectangle source, global const REAL* from) {
  const ulong across = (target.columns + GROUP * TURNS - 1) / (GROUP * TURNS);
  const long row = get_group_id(0) / across;
  const long left = (get_group_id(0) - row * across) * (GROUP * TURNS) + get_local_id(0);
  from += source.first + row * source.stride + left;
  to += target.first + row * target.stride + left;
  const int readable = row < source.rows ? source.columns - left : 0;
  const int writable = target.columns - left;
  REAL held[TURNS];
  UNROLL for (int i = 0; i < TURNS; ++i) held[i] = i * GROUP < readable ? from[i * GROUP] : 0;
  UNROLL for (int i = 0; i < TURNS; ++i) {
    if (i * GROUP < writable) to[i * GROUP] = held[i];
  }
}
