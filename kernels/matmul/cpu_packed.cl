// Matmul for CPUs. Each group is one work item, and computes one block of C. For each DEPTH of k it
// packs its part of B into local memory, which stays in the core's cache while the rows of A pass
// by. A tile of ROWS x VECTORS vectors of C is summed in registers.
//
// The sums so far wait in C if IN_C. Where C cannot hold them or is yet to be read, they wait in
// local memory, which has room for KEPT_DOWN tiles down a block.
//
// Other macros: those of product.h, WIDTH, ROWS, VECTORS, DEPTH, PREPARED; PANELS, the most
// tiles across a block; and A_TURNED and B_TURNED, for an operand that is stored by columns.

#include "matmul/product.h"

#include "matmul/cpu_panels.h"

#define LINE ((int)(64 / sizeof(real)))
// A line of padding keeps the rows in different sets of the cache.
#define A_PITCH (DEPTH + LINE)

// `rows` are left in A, and those past the last one repeat it.
INLINE void gather_a(operand* packed, global const operand* a, Matrix layout, int rows, int depth) {
#if A_TURNED
  const int whole = rows >= max(ROWS, WIDTH) ? depth / WIDTH * WIDTH : 0;
  ROLLED for (int k = 0; k < whole; k += WIDTH) {
    UNROLL for (int next = 0; next < ROWS; next += WIDTH) {
      const int top = min(next, max(ROWS - WIDTH, 0));
      operands block[WIDTH];
      LOAD_TURNED(operands, block, a + top + k * layout.column_stride, layout.column_stride);
      UNROLL for (int r = next; r < min(top + WIDTH, ROWS); ++r) {
        *(operands*)(packed + r * A_PITCH + k) = block[r - top];
      }
    }
  }
#else
  const int whole = layout.column_stride == 1 ? depth / WIDTH * WIDTH : 0;
  ROLLED for (int r = 0; r < ROWS; ++r) {
    global const operand* row = a + min(r, rows - 1) * layout.row_stride;
    for (int k = 0; k < whole; k += WIDTH) *(operands*)(packed + r * A_PITCH + k) = LOAD(row + k);
  }
#endif
  ROLLED for (int k = whole; k < depth; ++k) {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      packed[r * A_PITCH + k] = a[min(r, rows - 1) * layout.row_stride + k * layout.column_stride];
    }
  }
}

INLINE void pack_a(real* packed, global const operand* a, Matrix layout, int rows, int depth) {
#if WIDENS
  operand narrow[ROWS * A_PITCH] __attribute__((aligned(64)));
  gather_a(narrow, a, layout, rows, depth);
  ROLLED for (int r = 0; r < ROWS * A_PITCH; r += A_PITCH) {
    for (int k = r; k < r + depth; k += WIDTH) {
      *(vector*)(packed + k) = from_operands(*(operands*)(narrow + k));
    }
  }
#else
  gather_a(packed, a, layout, rows, depth);
#endif
}

// Sums one tile. Meanwhile it prefetches LINE rows of A, from `next` on.
INLINE void multiply_tile(vector sum[ROWS][VECTORS], const real* a, PANEL_SPACE const vector* b,
                          int depth, global const operand* next, long next_stride) {
  UNROLL for (int r = 0; r < ROWS; ++r) { UNROLL for (int v = 0; v < VECTORS; ++v) sum[r][v] = 0; }
  // Written so that it runs at least once, which spares the compiler a second copy of the sums.
  long k = 0;
  ROLLED do {
    PREFETCH(A_TURNED ? next + k * next_stride
                      : next + (k & (LINE - 1)) * next_stride + (k & -LINE));
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const vector factor = a[r * A_PITCH + k];
      UNROLL for (int v = 0; v < VECTORS; ++v) sum[r][v] += factor * b[k * VECTORS + v];
    }
  }
  while (++k < depth);
}

INLINE void prefetch_tile(global const result* c, long stride) {
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int j = 0; j < COLUMNS; j += LINE) PREFETCH(c + r * stride + j);
  }
}

#if IN_C

// Adds the part of a tile that lies within C, or stores it if it is the `first` along k.
INLINE void add_tile(global real* c, long stride, vector sum[ROWS][VECTORS], int rows, int columns,
                     bool first) {
  if (rows == ROWS && columns >= COLUMNS) {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      UNROLL for (int v = 0; v < VECTORS; ++v) {
        global real* to = c + r * stride + v * WIDTH;
        STORE(first ? sum[r][v] : sum[r][v] + LOAD(to), to);
      }
    }
    return;
  }
  real edge[ROWS][COLUMNS];
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int v = 0; v < VECTORS; ++v) STORE(sum[r][v], &edge[r][v * WIDTH]);
  }
  ROLLED for (int r = 0; r < rows; ++r) {
    global real* to = c + r * stride;
    int j = 0;
    ROLLED for (; j + WIDTH <= min(columns, COLUMNS); j += WIDTH) {
      STORE(first ? LOAD(&edge[r][j]) : LOAD(&edge[r][j]) + LOAD(to + j), to + j);
    }
    ROLLED for (; j < min(columns, COLUMNS); ++j) to[j] = first ? edge[r][j] : edge[r][j] + to[j];
  }
}

#else

// The same for sums that wait in `kept`, until the `last` along k finishes them.
INLINE void keep_tile(local vector* kept, Output output, vector sum[ROWS][VECTORS], int rows,
                      int columns, bool first, bool last) {
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int v = 0; v < VECTORS; ++v) {
      kept[r * VECTORS + v] = first ? sum[r][v] : sum[r][v] + kept[r * VECTORS + v];
    }
  }
  if (!last) return;
  ROLLED for (int r = 0; r < rows; ++r) {
    ROLLED for (int j = 0; j < min(columns, COLUMNS); j += WIDTH) {
      finish(kept[r * VECTORS + j / WIDTH], output, r, j, false, columns - j);
    }
  }
}

#endif

kernel GROUP_SIZE(1) void matmul_cpu_packed(PRODUCT_PARAMETERS, long block_rows,
                                            long block_columns) {
#if !PREPARED
  local vector packed_b[PANELS * DEPTH * VECTORS];
#endif
#if !IN_C
  local vector kept[KEPT_DOWN * PANELS * ROWS * VECTORS];
#endif
  real packed_a[ROWS * A_PITCH] __attribute__((aligned(64)));

  const long across = divide_up(p.n, block_columns);
  const long down = divide_up(p.m, block_rows);
  const long block = get_global_id(0);
  const long batch = block / (across * down);
  const long top = block / across % down * block_rows;
  const long left = block % across * block_columns;
  const long bottom = min(top + block_rows, p.m);
  const int columns = min(block_columns, p.n - left);
  const int panels = divide_up(columns, COLUMNS);

  for (long k = 0; k < p.k; k += DEPTH) {
    const int depth = min((long)DEPTH, p.k - k);
#if PREPARED
    global const vector* packed_b = (global const vector*)((global const real*)b + p.b.offset +
                                                           prepared_panel(p, k, left, depth));
#else
    pack_b((local real*)packed_b, b + element_at(p.b, batch, k, left), p.b, depth, columns);
#endif
    for (long row = top; row < bottom; row += ROWS) {
      const int rows = min((long)ROWS, bottom - row);
      pack_a(packed_a, a + element_at(p.a, batch, row, k), p.a, min(p.m - row, 64L), depth);
      for (int panel = 0; panel < panels; ++panel) {
        global result* tile = c + element_at(p.c, batch, row, left + panel * COLUMNS);
        global const operand* next =
            a + element_at(p.a, batch,
                           row + ROWS +
                               (A_TURNED ? (panel + 1) % 2 * (ROWS - 1) + panel / 2 * LINE
                                         : panel * LINE % ROWS),
                           k);
        vector sum[ROWS][VECTORS];
        if (IN_C || k + depth == p.k) prefetch_tile(tile, p.c.row_stride);
        multiply_tile(sum, packed_a, packed_b + panel * depth * VECTORS, depth, next,
                      A_TURNED ? p.a.column_stride : p.a.row_stride);
#if IN_C
        add_tile(tile, p.c.row_stride, sum, rows, columns - panel * COLUMNS, k == 0);
#else
        const long place = p.k > DEPTH ? (row - top) / ROWS * PANELS + panel : 0;
        keep_tile(kept + place * ROWS * VECTORS, OUTPUT_AT(batch, row, left + panel * COLUMNS), sum,
                  rows, columns - panel * COLUMNS, k == 0, k + depth == p.k);
#endif
      }
    }
  }
}
