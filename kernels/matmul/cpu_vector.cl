// A matrix times a vector (n is 1) on a CPU, which reads A once in the order that it is stored.
// Each group is one work item, and computes up to `block_rows` results.
//
// Macros: REAL, WIDTH, and MOST_ROWS, which `block_rows` does not pass.

#include "matmul/product.h"

// Lines of A that are read together, which gives the core independent sums and streams.
#define TOGETHER 4

// For an A stored by rows.
INLINE void dot_rows(Product p, global const real* a, global const real* b, global real* c,
                     int rows) {
  for (int row = 0; row < rows; row += TOGETHER) {
    vector sum[TOGETHER];
    UNROLL for (int r = 0; r < TOGETHER; ++r) sum[r] = 0;
    for (long k = 0; k < p.k; k += WIDTH) {
      const vector factor = load_lanes(b + k * p.b.row_stride, p.b.row_stride, p.k - k, 0);
      UNROLL for (int r = 0; r < TOGETHER; ++r) {
        sum[r] +=
            factor * load_lanes(a + min(row + r, rows - 1) * p.a.row_stride + k, 1, p.k - k, 0);
      }
    }
    UNROLL for (int r = 0; r < TOGETHER; ++r) {
      if (row + r < rows) c[(row + r) * p.c.row_stride] = sum_of_lanes(sum[r]);
    }
  }
}

INLINE void add_columns(vector* sum, Product p, global const real* a, global const real* b,
                        int rows, long first, int count) {
  for (int row = 0; row < rows; row += WIDTH) {
    vector total = sum[row / WIDTH];
    UNROLL for (long k = 0; k < count; ++k) {
      global const real* column = a + (first + k) * p.a.column_stride;
      total += b[(first + k) * p.b.row_stride] * load_lanes(column + row, 1, rows - row, 0);
    }
    sum[row / WIDTH] = total;
  }
}

// For an A stored by columns.
INLINE void sum_columns(Product p, global const real* a, global const real* b, global real* c,
                        int rows) {
  vector sum[MOST_ROWS / WIDTH];
  for (int row = 0; row < rows; row += WIDTH) sum[row / WIDTH] = 0;
  long k = 0;
  for (; k + TOGETHER <= p.k; k += TOGETHER) add_columns(sum, p, a, b, rows, k, TOGETHER);
  for (; k < p.k; ++k) add_columns(sum, p, a, b, rows, k, 1);
  for (int row = 0; row < rows; row += WIDTH) {
    store_lanes(sum[row / WIDTH], c + row * p.c.row_stride, p.c.row_stride, rows - row);
  }
}

kernel GROUP_SIZE(1) void matmul_cpu_vector(const Product p, global const real* a,
                                            global const real* b, global real* c, long block_rows) {
  const long down = divide_up(p.m, block_rows);
  const long batch = get_global_id(0) / down;
  const long top = get_global_id(0) % down * block_rows;
  const int rows = min(block_rows, p.m - top);
  a += element_at(p.a, batch, top, 0);
  b += element_at(p.b, batch, 0, 0);
  c += element_at(p.c, batch, top, 0);
  if (p.a.column_stride == 1) {
    dot_rows(p, a, b, c, rows);
  } else {
    sum_columns(p, a, b, c, rows);
  }
}
