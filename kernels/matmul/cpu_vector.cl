// A matrix times a vector (n is 1) on a CPU, which reads A once in the order that it is stored.
// Each group is one work item, and computes up to `block_rows` results.
//
// Macros: those of product.h, WIDTH, and MOST_ROWS, which `block_rows` does not pass.

#include "matmul/product.h"

// Lines of A that are read together, which gives the core independent sums and streams.
#define TOGETHER 4

// For an A stored by rows.
INLINE void dot_rows(real* totals, Product p, global const operand* a, global const operand* b,
                     int rows) {
  const long chain = chain_length(p.k / WIDTH) * WIDTH;
  for (int row = 0; row < rows; row += TOGETHER) {
    vector sum[TOGETHER];
    UNROLL for (int r = 0; r < TOGETHER; ++r) sum[r] = 0;
    for (long first = 0; first < p.k; first += chain) {
      vector part[TOGETHER];
      UNROLL for (int r = 0; r < TOGETHER; ++r) part[r] = 0;
      const long end = min(first + chain, p.k);
      for (long k = first; k < end; k += WIDTH) {
        const vector factor = load_operands(b + k * p.b.row_stride, p.b.row_stride, p.k - k);
        UNROLL for (int r = 0; r < TOGETHER; ++r) {
          part[r] +=
              factor * load_operands(a + min(row + r, rows - 1) * p.a.row_stride + k, 1, p.k - k);
        }
      }
      UNROLL for (int r = 0; r < TOGETHER; ++r) sum[r] += part[r];
    }
    UNROLL for (int r = 0; r < TOGETHER; ++r) {
      if (row + r < rows) totals[row + r] = sum_of_lanes(sum[r]);
    }
  }
}

INLINE void add_columns(vector* sum, Product p, global const operand* a, global const operand* b,
                        int rows, long first, int count) {
  vector factors[TOGETHER];
  UNROLL for (long k = 0; k < count; ++k) {
    factors[k] = from_operands((operands)(b[(first + k) * p.b.row_stride]));
  }
  for (int row = 0; row < rows; row += WIDTH) {
    vector total = sum[row / WIDTH];
    UNROLL for (long k = 0; k < count; ++k) {
      global const operand* column = a + (first + k) * p.a.column_stride;
      total += factors[k] * load_operands(column + row, 1, rows - row);
    }
    sum[row / WIDTH] = total;
  }
}

// For an A stored by columns.
INLINE void sum_columns(vector* sum, Product p, global const operand* a, global const operand* b,
                        int rows) {
  const long chain = chain_length(p.k);
  vector part[MOST_ROWS / WIDTH];
  for (int row = 0; row < rows; row += WIDTH) part[row / WIDTH] = 0;
  for (long k = 0; k < p.k;) {
    const long end = min(k + chain, p.k);
    for (; k + TOGETHER <= end; k += TOGETHER) add_columns(part, p, a, b, rows, k, TOGETHER);
    for (; k < end; ++k) add_columns(part, p, a, b, rows, k, 1);
    for (int row = 0; row < rows; row += WIDTH) {
      sum[row / WIDTH] += part[row / WIDTH];
      part[row / WIDTH] = 0;
    }
  }
}

kernel GROUP_SIZE(1) void matmul_cpu_vector(PRODUCT_PARAMETERS, long block_rows) {
  const long down = divide_up(p.m, block_rows);
  const long batch = get_global_id(0) / down;
  const long top = get_global_id(0) % down * block_rows;
  const int rows = min(block_rows, p.m - top);
  a += element_at(p.a, batch, top, 0);
  b += element_at(p.b, batch, 0, 0);
  vector sum[MOST_ROWS / WIDTH];
  for (int row = 0; row < rows; row += WIDTH) sum[row / WIDTH] = 0;
  if (p.a.column_stride == 1) {
    dot_rows((real*)sum, p, a, b, rows);
  } else {
    sum_columns(sum, p, a, b, rows);
  }
  for (int row = 0; row < rows; row += WIDTH) {
    finish(sum[row / WIDTH], OUTPUT_AT(batch, top, 0), row, 0, true, rows - row);
  }
}
