// Transposes on a CPU, where a group is one work item. Blocks of WIDTH x WIDTH turn in registers.
//
// Macros: those of tile.h, and WIDTH.

#include "transpose/tile.h"

#include "turn.h"

typedef VECTOR(REAL) vector;

INLINE void store_block(global element* to, long stride, const vector* block) {
  UNROLL for (int i = 0; i < WIDTH; ++i) STORE(block[i], to + i * stride);
}

INLINE void move_block(global element* to, global const element* from, Tile tile, int x, int y) {
  if (IN_PLACE && tile.x + x < tile.y + y) return;
  vector block[WIDTH];
  LOAD_TURNED(vector, block, from + place(tile.from, x, y), tile.from.x_stride);
  if (IN_PLACE) {
    vector mirrored[WIDTH];
    LOAD_TURNED(vector, mirrored, to + place(tile.to, x, y), tile.to.y_stride);
    store_block(to + place(tile.from, x, y), tile.from.x_stride, mirrored);
  }
  store_block(to + place(tile.to, x, y), tile.to.y_stride, block);
}

INLINE void move_element(global element* to, global const element* from, Tile tile, int x, int y) {
  if (IN_PLACE && tile.x + x <= tile.y + y) return;
  const element value = from[place(tile.from, x, y)];
  if (IN_PLACE) to[place(tile.from, x, y)] = to[place(tile.to, x, y)];
  to[place(tile.to, x, y)] = value;
}

// From (left, top) up to (right, bottom), with the longer side innermost.
INLINE void move_elements(global element* to, global const element* from, Tile tile, int left,
                          int top, int right, int bottom) {
  if (right - left >= bottom - top) {
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) move_element(to, from, tile, x, y);
    }
  } else {
    for (int x = left; x < right; ++x) {
      for (int y = top; y < bottom; ++y) move_element(to, from, tile, x, y);
    }
  }
}

kernel GROUP_SIZE(1) void transpose_cpu(const Layout layout, global element* to,
                                        global const element* from) {
  const Tile tile = locate_tile(&layout, get_global_id(0));
  if (IN_PLACE && tile.x < tile.y) return;
  const int width = DENSE ? tile.width / WIDTH * WIDTH : 0;
  const int height = DENSE ? tile.height / WIDTH * WIDTH : 0;
  // Two blocks side by side give the memory longer runs to write.
  ROLLED for (int left = 0; left < width; left += 2 * WIDTH) {
    ROLLED for (int y = 0; y < height; y += WIDTH) {
      ROLLED for (int x = left; x < min(left + 2 * WIDTH, width); x += WIDTH) {
        move_block(to, from, tile, x, y);
      }
    }
  }
  move_elements(to, from, tile, width, 0, tile.width, height);
  move_elements(to, from, tile, 0, height, tile.width, tile.height);
}
