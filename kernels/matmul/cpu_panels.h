// The form in which the CPU matmul reads B: panels of COLUMNS columns and up to DEPTH rows.
// They are in local memory, or with PREPARED in a buffer that holds all of B. B_TURNED says that B
// is stored by columns.

#include "turn.h"

#define COLUMNS (VECTORS * WIDTH)
#if PREPARED
#define PANEL_SPACE global
#else
#define PANEL_SPACE local
#endif

// In a prepared B, where the panel that starts at (k, column) is. It has `depth` rows.
INLINE long prepared_panel(Product p, long k, long column, int depth) {
  return k * divide_up(p.n, COLUMNS) * COLUMNS + column * depth;
}

// Stores each panel in the order in which a tile reads it.
INLINE void pack_b(PANEL_SPACE real* packed, global const operand* b, Matrix layout, int depth,
                   int columns) {
  const int whole = layout.column_stride == 1 ? columns / COLUMNS : 0;
  ROLLED for (int k = 0; k < depth; ++k) {
    global const operand* row = b + k * layout.row_stride;
    ROLLED for (int panel = 0; panel < whole; ++panel) {
      PANEL_SPACE vector* to = (PANEL_SPACE vector*)(packed + (panel * depth + k) * COLUMNS);
      UNROLL for (int v = 0; v < VECTORS; ++v) {
        PREFETCH(row + 8 * layout.row_stride + panel * COLUMNS + v * WIDTH);
        to[v] = from_operands(LOAD(row + panel * COLUMNS + v * WIDTH));
      }
    }
  }
  // Zeros fill the last panel, since whatever was there could be slow subnormals.
  for (int first = whole * COLUMNS; first < divide_up(columns, COLUMNS) * COLUMNS; first += WIDTH) {
    PANEL_SPACE real* to = packed + first / COLUMNS * depth * COLUMNS + first % COLUMNS;
    const int turned = B_TURNED && first + WIDTH <= columns ? depth / WIDTH * WIDTH : 0;
    ROLLED for (int k = 0; k < turned; k += WIDTH) {
      operands block[WIDTH];
      LOAD_TURNED(operands, block, b + k + first * layout.column_stride, layout.column_stride);
      UNROLL for (int i = 0; i < WIDTH; ++i) {
        PREFETCH(b + k + (first + WIDTH + i) * layout.column_stride);
        *(PANEL_SPACE vector*)(to + (k + i) * COLUMNS) = from_operands(block[i]);
      }
    }
    // A vector that runs past the end of a row is read whole, if later rows lie there.
    const int count = columns - first;
    int read = turned;
    if (!B_TURNED && layout.column_stride == 1 && layout.row_stride > 0 && count > 0) {
      real lanes[WIDTH];
      UNROLL for (int lane = 0; lane < WIDTH; ++lane) lanes[lane] = lane < count;
      const vector is_inside = LOAD(lanes);
      const int last = depth - divide_up(max(WIDTH - count, 0), layout.row_stride);
      ROLLED for (; read < last; ++read) {
        const vector value = from_operands(LOAD(b + read * layout.row_stride + first));
        *(PANEL_SPACE vector*)(to + read * COLUMNS) = is_inside != 0 ? value : 0;
      }
    }
    ROLLED for (int k = read; k < depth; ++k) {
      global const operand* from = b + k * layout.row_stride + first * layout.column_stride;
      *(PANEL_SPACE vector*)(to + k * COLUMNS) = load_operands(from, layout.column_stride, count);
    }
  }
}
