// Transposes on a GPU. A tile passes through local memory, so that neighbouring items both read and
// write neighbours.
//
// Macros: those of tile.h, and GROUP. The sides of a tile are powers of two.
//
// Writing part of a sector of memory is slow. So with a SKEW, the elements in a sector, each row of
// a tile moves left to the start of one, and the tile is read that much wider.

#define WIDTH 1
#include "transpose/tile.h"

#define TURNS (TILE_X * TILE_Y / GROUP)
#define FETCHES ((TILE_X + SKEW) * TILE_Y / GROUP)
// The padding spreads the items of a warp over the banks when they go along x.
#define PITCH (TILE_Y + (TILE_X < 32 ? 32 / TILE_X : 1))

// An item's place in a turn, where lines have `length` elements. The sums let the compiler keep the
// item's part of an address, and add constants.
INLINE int along(int turn, uint length) {
  return (uint)get_local_id(0) % length + turn * GROUP % length;
}
INLINE int line_of(int turn, uint length) {
  return (uint)get_local_id(0) / length + turn * GROUP / length;
}

INLINE bool holds(Tile tile, int x, int y) {
  return (SKEW == 0 || x >= 0 || tile.x > 0) && x < tile.width && y < tile.height;
}

// All loads come first, so that they are in flight together.
INLINE void fetch_tile(element* held, global const element* from, Tile tile) {
  UNROLL for (int turn = 0; turn < FETCHES; ++turn) {
    const int x = line_of(turn, TILE_Y) - SKEW;
    const int y = along(turn, TILE_Y);
    held[turn] = holds(tile, x, y) ? from[place(tile.from, x, y)] : 0;
  }
}

INLINE void store_tile(global element* to, const element* held, local element* stage, Tile tile) {
  UNROLL for (int turn = 0; turn < FETCHES; ++turn) {
    stage[line_of(turn, TILE_Y) * PITCH + along(turn, TILE_Y)] = held[turn];
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    const int y = line_of(turn, TILE_X);
    const uint row_start = (size_t)(to + place(tile.to, 0, y)) / sizeof(element);
    const int x = along(turn, TILE_X) - (SKEW == 0 ? 0 : row_start & (SKEW - 1));
    if (holds(tile, x, y)) to[place(tile.to, x, y)] = stage[(x + SKEW) * PITCH + y];
  }
}

kernel GROUP_SIZE(GROUP) void transpose_gpu(const Layout layout, global element* to,
                                            global const element* from) {
  local element stage[(TILE_X + SKEW) * PITCH];
  const Tile tile = locate_tile(&layout, get_group_id(0));
  element held[FETCHES];
#if IN_PLACE
  if (tile.x < tile.y) return;
  element mirrored[FETCHES];
  fetch_tile(held, from, tile);
  fetch_tile(mirrored, from, mirror_of(tile));
  store_tile(to, mirrored, stage, mirror_of(tile));
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#else
  fetch_tile(held, from, tile);
#endif
  store_tile(to, held, stage, tile);
}
