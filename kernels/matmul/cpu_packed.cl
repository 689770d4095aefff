// Matmul for CPUs. Each group is one work item, and computes one block of C. For each DEPTH of k it
// packs its part of B into local memory, which stays in the core's cache while the rows of A pass
// by. A tile of ROWS x VECTORS vectors of C is summed in registers.
//
// Macros: REAL, WIDTH, ROWS, VECTORS, DEPTH, and PANELS, the most tiles across a block.

#include "matmul/product.h"

#define COLUMNS (VECTORS * WIDTH)
#define LINE ((int)(64 / sizeof(real)))
// A line of padding keeps the rows in different sets of the cache.
#define A_PITCH (DEPTH + LINE)

// Stores B as panels of COLUMNS columns, each in the order in which a tile reads it.
INLINE void pack_b(local real* packed, global const real* b, Matrix layout, int depth,
                   int columns) {
  const int whole = layout.column_stride == 1 ? columns / COLUMNS : 0;
  ROLLED for (int k = 0; k < depth; ++k) {
    global const real* row = b + k * layout.row_stride;
    ROLLED for (int panel = 0; panel < whole; ++panel) {
      local vector* to = (local vector*)(packed + (panel * depth + k) * COLUMNS);
      UNROLL for (int v = 0; v < VECTORS; ++v) {
        PREFETCH(row + 8 * layout.row_stride + panel * COLUMNS + v * WIDTH);
        to[v] = LOAD(row + panel * COLUMNS + v * WIDTH);
      }
    }
  }
  // Zeros fill the last panel, since whatever was there could be slow subnormals.
  for (int first = whole * COLUMNS; first < divide_up(columns, COLUMNS) * COLUMNS; first += WIDTH) {
    local real* to = packed + first / COLUMNS * depth * COLUMNS + first % COLUMNS;
    ROLLED for (int k = 0; k < depth; ++k) {
      global const real* from = b + k * layout.row_stride + first * layout.column_stride;
      GATHER(real, *(local vector*)(to + k * COLUMNS), from, layout.column_stride, columns - first,
             0);
    }
  }
}

// Rows past the last one repeat it.
INLINE void pack_a(real* packed, global const real* a, Matrix layout, int rows, int depth) {
  const int whole = layout.column_stride == 1 ? depth / WIDTH * WIDTH : 0;
  ROLLED for (int r = 0; r < ROWS; ++r) {
    global const real* row = a + min(r, rows - 1) * layout.row_stride;
    for (int k = 0; k < whole; k += WIDTH) *(vector*)(packed + r * A_PITCH + k) = LOAD(row + k);
  }
  ROLLED for (int k = whole; k < depth; ++k) {
    UNROLL for (int r = 0; r < ROWS; ++r) {
      packed[r * A_PITCH + k] = a[min(r, rows - 1) * layout.row_stride + k * layout.column_stride];
    }
  }
}

// Sums one tile. Meanwhile it prefetches LINE rows of A, from `next` on.
INLINE void multiply_tile(vector sum[ROWS][VECTORS], const real* a, local const vector* b,
                          int depth, global const real* next, long next_stride) {
  UNROLL for (int r = 0; r < ROWS; ++r) { UNROLL for (int v = 0; v < VECTORS; ++v) sum[r][v] = 0; }
  // Written so that it runs at least once, which spares the compiler a second copy of the sums.
  long k = 0;
  ROLLED do {
    PREFETCH(next + (k & (LINE - 1)) * next_stride + (k & -LINE));
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const vector factor = a[r * A_PITCH + k];
      UNROLL for (int v = 0; v < VECTORS; ++v) sum[r][v] += factor * b[k * VECTORS + v];
    }
  }
  while (++k < depth);
}

INLINE void prefetch_tile(global const real* c, long stride) {
  UNROLL for (int r = 0; r < ROWS; ++r) {
    UNROLL for (int j = 0; j < COLUMNS; j += LINE) PREFETCH(c + r * stride + j);
  }
}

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
    ROLLED for (int j = 0; j < min(columns, COLUMNS); ++j) to[j] =
        first ? edge[r][j] : edge[r][j] + to[j];
  }
}

kernel GROUP_SIZE(1) void matmul_cpu_packed(const Product p, global const real* a,
                                            global const real* b, global real* c, long block_rows,
                                            long block_columns) {
  local vector packed_b[PANELS * DEPTH * VECTORS];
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
    pack_b((local real*)packed_b, b + element_at(p.b, batch, k, left), p.b, depth, columns);
    for (long row = top; row < bottom; row += ROWS) {
      const int rows = min((long)ROWS, bottom - row);
      pack_a(packed_a, a + element_at(p.a, batch, row, k), p.a, rows, depth);
      for (int panel = 0; panel < panels; ++panel) {
        global real* tile = c + element_at(p.c, batch, row, left + panel * COLUMNS);
        global const real* next = a + element_at(p.a, batch, row + ROWS + panel * LINE % ROWS, k);
        vector sum[ROWS][VECTORS];
        prefetch_tile(tile, p.c.row_stride);
        multiply_tile(sum, packed_a, packed_b + panel * depth * VECTORS, depth, next,
                      p.a.row_stride);
        add_tile(tile, p.c.row_stride, sum, rows, columns - panel * COLUMNS, k == 0);
      }
    }
  }
}
