// The epilogue as a pass of its own, for sums that a vendor's library made. They are passed as A.

#define MOVES_VECTORS
#include "matmul/product.h"

kernel GROUP_SIZE(GROUP) void matmul_finish(PRODUCT_PARAMETERS) {
  const ulong across = divide_up(p.n, WIDTH);
  const ulong line = get_global_id(0) / across;
  const long column = (get_global_id(0) - line * across) * WIDTH;
  const long batch = p.batch == 1 ? 0 : line / p.m;
  const long row = line - batch * p.m;
  if (row >= p.m || batch >= p.batch) return;
  const int count = min((long)WIDTH, p.n - column);
  const vector sum =
      load_operands(a + element_at(p.a, batch, row, column), p.a.column_stride, count);
  finish(sum, OUTPUT_AT(batch, row, column), 0, 0, false, count);
}
