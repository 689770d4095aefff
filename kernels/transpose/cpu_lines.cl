// Transposes on a CPU where the result will not stay in the cache. A group is one work item. It
// turns WIDTH rows of its tile into a stage, and streams whole lines of the cache from there. Each
// row of a tile starts at a line, up to SKEW elements before the tile's corner.
//
// Macros: those of tile.h, with DENSE and not IN_PLACE; and WIDTH, which neither side of the
// matrix is shorter than.

#include "transpose/tile.h"

#include "turn.h"

typedef VECTOR(REAL) vector;

#define LINE ((int)(64 / sizeof(element)))
// A block that steps back may start before the tile.
#define MARGIN (SKEW + LINE)
#define PITCH (MARGIN + TILE_X)

// The row has the elements from `first` to `last`, counted from the tile's corner.
INLINE void write_row(global element* to, const element* staged, int first, int last) {
  const int start = SKEW == 0 ? 0 : -(int)((ulong)to % 64 / sizeof(element));
  UNROLL for (int line = 0; line < TILE_X / LINE; ++line) {
    const int x = start + line * LINE;
    if (x >= first && x + LINE <= last) {
      UNROLL for (int at = x; at < x + LINE; at += WIDTH) STREAM(REAL, LOAD(staged + at), to + at);
    } else {
      ROLLED for (int at = max(x, first); at < min(x + LINE, last); ++at) to[at] = staged[at];
    }
  }
}

kernel GROUP_SIZE(1) void transpose_cpu_lines(const Layout layout, global element* to,
                                              global const element* from) {
  element stage[WIDTH * PITCH] __attribute__((aligned(64)));
  const Tile tile = locate_tile(&layout, get_global_id(0));
  const int first = -min(tile.x, (long)SKEW);
  const int last = tile.width;
  ROLLED for (int top = 0; top < tile.height; top += WIDTH) {
    // At an edge, a block steps back over elements that it then leaves alone.
    const int y = min(top, tile.height - WIDTH);
    ROLLED for (int left = first; left < last; left += WIDTH) {
      const int x = min(left, last - WIDTH);
      global const element* corner = from + place(tile.from, x, y);
      // The hardware follows too few rows at once.
      if (top % LINE == 0) {
        UNROLL for (int i = 0; i < WIDTH; ++i) PREFETCH(corner + i * tile.from.x_stride + 2 * LINE);
      }
      vector block[WIDTH];
      LOAD_TURNED(vector, block, corner, tile.from.x_stride);
      UNROLL for (int i = 0; i < WIDTH; ++i) STORE(block[i], stage + i * PITCH + MARGIN + x);
    }
    ROLLED for (int row = top; row < y + WIDTH; ++row) {
      write_row(to + place(tile.to, 0, row), stage + (row - y) * PITCH + MARGIN, first, last);
    }
  }
  END_STREAM();
}
