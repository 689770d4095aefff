// Matmul for any GPU. A group computes TILE x TILE of C, and each item DOWN x ACROSS blocks of 4 x
// 4 in it. Slabs of A and B, DEPTH deep, pass through two stages of local memory: the next slab is
// fetched into registers while this one is multiplied.
//
// Other macros: those of product.h; A_ALONG_K and B_ALONG_K, where an operand is best read along k;
// and ALIGNED, if both are made of whole, aligned vectors in the direction that they are read.

#define WIDTH 4
#include "matmul/product.h"

#define ITEMS_DOWN (TILE / WIDTH / DOWN)
#define ITEMS_ACROSS (TILE / WIDTH / ACROSS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
// In vectors. The padding spreads a transposing store over the banks.
#define PITCH (TILE / WIDTH + 1)
#define SLAB (DEPTH * PITCH)
#define FETCHES (TILE * DEPTH / WIDTH / ITEMS)

// A tile's part of A, or of B's transpose: `lines` lines of k elements.
typedef struct {
  global const operand* first;
  long line_stride;
  long k_stride;
  int lines;
} Strip;

// Where in the slab one of this item's vectors starts.
INLINE int fetch_number(int fetch) { return fetch * ITEMS + (int)get_local_id(0); }
INLINE int fetch_line(int fetch, bool along_k) {
  const uint number = fetch_number(fetch);
  return along_k ? number / (DEPTH / WIDTH) : number % (TILE / WIDTH) * WIDTH;
}
INLINE int fetch_k(int fetch, bool along_k) {
  const uint number = fetch_number(fetch);
  return along_k ? number % (DEPTH / WIDTH) * WIDTH : number / (TILE / WIDTH);
}

// Whatever lies outside the matrix, or past `depth`, is 0.
INLINE void fetch_slab(operands* fetched, Strip strip, int depth, bool along_k) {
  UNROLL for (int fetch = 0; fetch < FETCHES; ++fetch) {
    const int line = fetch_line(fetch, along_k);
    const int k = fetch_k(fetch, along_k);
    const bool inside = line < strip.lines && k < depth;
    global const operand* from = strip.first + (line * strip.line_stride + k * strip.k_stride);
#if ALIGNED
    fetched[fetch] = SPLAT(OPERAND, 0);
    if (inside) fetched[fetch] = LOAD_ALIGNED(OPERAND, from);
#else
    const int count = !inside ? 0 : along_k ? depth - k : strip.lines - line;
    GATHER(OPERAND, fetched[fetch], from, along_k ? strip.k_stride : strip.line_stride, count, 0);
#endif
  }
}

// A slab holds all the lines' elements for one k together.
INLINE void stage_slab(local vector* slab, const operands* fetched, bool along_k) {
  UNROLL for (int fetch = 0; fetch < FETCHES; ++fetch) {
    const int line = fetch_line(fetch, along_k);
    local vector* row = slab + fetch_k(fetch, along_k) * PITCH;
    if (along_k) {
      SCATTER(REAL, from_operands(fetched[fetch]), (local real*)row + line, PITCH * WIDTH, WIDTH);
    } else {
      row[line / WIDTH] = from_operands(fetched[fetch]);
    }
  }
}

#if defined(STOKER_CUDA) && STOKER_CUDA >= 80 && DTYPE == UINT32 && DOWN == 1 && ACROSS == 2 && \
    DEPTH == 32
#include "matmul/integer_mma.h"
#else
#define SUM_SETS 1
#define join_sets(sum)

INLINE int item_row(void) { return (uint)get_local_id(0) / ITEMS_ACROSS; }
INLINE int item_column(void) { return (uint)get_local_id(0) % ITEMS_ACROSS; }

INLINE void multiply_slabs(vector sum[DOWN * WIDTH][ACROSS], local const vector* a,
                           local const vector* b) {
  UNROLL for (int k = 0; k < DEPTH; ++k) {
    real left[DOWN * WIDTH];
    vector right[ACROSS];
    UNROLL for (int i = 0; i < DOWN; ++i) STORE(a[k * PITCH + i * ITEMS_DOWN], left + i * WIDTH);
    UNROLL for (int j = 0; j < ACROSS; ++j) right[j] = b[k * PITCH + j * ITEMS_ACROSS];
    UNROLL for (int i = 0; i < DOWN * WIDTH; ++i) {
      UNROLL for (int j = 0; j < ACROSS; ++j) sum[i][j] += left[i] * right[j];
    }
  }
}
#endif

// An item's sums, of which `rows` x `columns` of the tile lie within C.
INLINE void finish_sums(vector sum[DOWN * WIDTH][ACROSS], Output output, int y, int x, int rows,
                        int columns) {
  // A copy of the epilogue for each sum would take long to compile. A loop needs an array in
  // memory, which `sum` must not become.
  vector all[DOWN * WIDTH * ACROSS];
  UNROLL for (int i = 0; i < DOWN * WIDTH * ACROSS; ++i) all[i] = sum[i / ACROSS][i % ACROSS];
#if FINISHES || NARROWS
  ROLLED
#else
  UNROLL
#endif
  for (int i = 0; i < DOWN * WIDTH * ACROSS; ++i) {
    const int row = (i / ACROSS / WIDTH * ITEMS_DOWN + y) * WIDTH + i / ACROSS % WIDTH;
    const int column = (i % ACROSS * ITEMS_ACROSS + x) * WIDTH;
    finish(all[i], output, row, column, false, row < rows ? columns - column : 0);
  }
}

kernel GROUP_SIZE(ITEMS) void matmul_tiled(PRODUCT_PARAMETERS) {
  local vector a_slabs[2 * SLAB];
  local vector b_slabs[2 * SLAB];

  const long across = divide_up(p.n, TILE);
  const long down = divide_up(p.m, TILE);
  const long tile = get_group_id(0);
  const long batch = tile / (across * down);
  const long top = tile / across % down * TILE;
  const long left = tile % across * TILE;
  Strip a_strip = {a + element_at(p.a, batch, top, 0), p.a.row_stride, p.a.column_stride,
                   (int)min((long)TILE, p.m - top)};
  Strip b_strip = {b + element_at(p.b, batch, 0, left), p.b.column_stride, p.b.row_stride,
                   (int)min((long)TILE, p.n - left)};

  const int x = item_column();
  const int y = item_row();

  vector sum[SUM_SETS * DOWN * WIDTH][ACROSS];
  UNROLL for (int i = 0; i < SUM_SETS * DOWN * WIDTH; ++i) {
    UNROLL for (int j = 0; j < ACROSS; ++j) sum[i][j] = SPLAT(REAL, 0);
  }
  operands a_fetched[FETCHES];
  operands b_fetched[FETCHES];
  fetch_slab(a_fetched, a_strip, min((long)DEPTH, p.k), A_ALONG_K);
  fetch_slab(b_fetched, b_strip, min((long)DEPTH, p.k), B_ALONG_K);
  int stage = 0;
  for (long rest = p.k - DEPTH; rest > -DEPTH; rest -= DEPTH, stage = SLAB - stage) {
    stage_slab(a_slabs + stage, a_fetched, A_ALONG_K);
    stage_slab(b_slabs + stage, b_fetched, B_ALONG_K);
    barrier(CLK_LOCAL_MEM_FENCE);
    a_strip.first += DEPTH * a_strip.k_stride;
    b_strip.first += DEPTH * b_strip.k_stride;
    fetch_slab(a_fetched, a_strip, min((long)DEPTH, rest), A_ALONG_K);
    fetch_slab(b_fetched, b_strip, min((long)DEPTH, rest), B_ALONG_K);
    multiply_slabs(sum, a_slabs + stage + y, b_slabs + stage + x);
  }
  join_sets(sum);
  finish_sums(sum, OUTPUT_AT(batch, top, left), y, x, a_strip.lines, b_strip.lines);
}
