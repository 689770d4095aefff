// Gathers. The layout has the result's shape, and its arrays are the result, the indices, and the
// source at index 0. Each work item takes `share` consecutive elements. SAME_INDEX is set if a
// whole row has one index. If WIDTH is more than 1, rows are also made of whole, aligned vectors.

#include "dtype.h"

#define ARRAYS 3
#include "layout.h"

#include "query/index.h"

kernel void take(const Layout layout, global REAL* y, global const Index* indices,
                 global const REAL* x, const Bounds bounds, long stride, long share,
                 global long* faults) {
  const long length = layout.shape[RANK - 1];
  const long y_step = layout.strides[0][RANK - 1];
  const long index_step = layout.strides[1][RANK - 1];
  const long x_step = layout.strides[2][RANK - 1];
  const ulong first = get_global_id(0) * (ulong)share;
  long row = RANK == 1 ? 0 : first / (ulong)length;
  long column = first - row * length;

  for (long left = share; left > 0 && row < layout.rows; ++row, column = 0) {
    long start[ARRAYS];
    locate_row(start, &layout, row);
    const long end = min(length, column + left);
    left -= end - column;
    long index = SAME_INDEX ? checked_index(indices[start[1]], bounds, faults) : 0;
    for (; column < end; column += WIDTH) {
      if (!SAME_INDEX)
        index = checked_index(indices[start[1] + column * index_step], bounds, faults);
      VECTOR(REAL) value = SPLAT(REAL, 0);
      if (index != bounds.size) {
        value = LOAD_ALIGNED(REAL, x + start[2] + index * stride + column * x_step);
      }
      STORE_ALIGNED(REAL, value, y + start[0] + column * y_step);
    }
  }
}
