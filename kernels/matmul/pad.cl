// Copies one or two matrices with dense rows to others of other sizes, with zeros beyond the
// sources'. None need be aligned, so neighbouring items take single, neighbouring elements.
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

// A piece is the part of a row that one group moves.
INLINE void copy_piece(uint piece, Rectangle target, global REAL* to, Rectangle source,
                       global const REAL* from) {
  const uint across = (target.columns + GROUP * TURNS - 1) / (GROUP * TURNS);
  const long row = piece / across;
  const long left = (piece - row * across) * (GROUP * TURNS) + get_local_id(0);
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

// The first matrix has `pieces`, and the second the rest of the grid.
kernel GROUP_SIZE(GROUP) void matmul_pad(uint pieces, const Rectangle target, global REAL* to,
                                         const Rectangle source, global const REAL* from,
                                         const Rectangle next_target, global REAL* next_to,
                                         const Rectangle next_source,
                                         global const REAL* next_from) {
  const uint piece = get_group_id(0);
  if (piece < pieces) {
    copy_piece(piece, target, to, source, from);
  } else {
    copy_piece(piece - pieces, next_target, next_to, next_source, next_from);
  }
}
