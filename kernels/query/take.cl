// Gathers. The layout has the result's shape, and its arrays are the result, the indices, and the
// source at index 0. SAME_INDEX is set if a whole row has one index. If WIDTH is more than 1, rows
// are also made of whole, aligned vectors.

#include "dtype.h"

#define ARRAYS 3
#include "layout.h"

#include "query/index.h"

#if TURNS > 0

#include "places.h"

// On a GPU, a group's items take TURNS vectors each, in turn. Their loads are in flight together.
kernel void take(const Layout layout, global REAL* y, global const Index* indices,
                 global const REAL* x, const Bounds bounds, long stride, long share,
                 global long* faults) {
  const Place group = get_local_size(0);
  const Place first = ((Place)get_group_id(0) * group * TURNS + (Place)get_local_id(0)) * WIDTH;
  const Place last = element_count(&layout) - WIDTH;
  Place places[TURNS][ARRAYS];
  Index given[TURNS];
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    locate_element(places[turn], &layout, min(first + turn * group * WIDTH, last));
    given[turn] = indices[layout.offsets[1] + places[turn][1]];
  }
  VECTOR(REAL) values[TURNS];
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    const long index = wrapped_index(given[turn], bounds);
    values[turn] = SPLAT(REAL, 0);
    if (index == bounds.size) continue;
    values[turn] = LOAD_ALIGNED(REAL, x + layout.offsets[2] + places[turn][2] + index * stride);
  }
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    checked_index(given[turn], bounds, faults);
    if (first + turn * group * WIDTH > last) return;
    STORE_ALIGNED(REAL, values[turn], y + layout.offsets[0] + places[turn][0]);
  }
}

#else

// On a CPU, an item takes `share` consecutive elements.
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
  global const Index* known_good = 0;

  for (long left = share; left > 0 && row < layout.rows; ++row, column = 0) {
    long start[ARRAYS];
    locate_row(start, &layout, row);
    const long end = min(length, column + left);
    left -= end - column;
    global const Index* const row_indices = indices + start[1];
    // Checking the indices apart leaves the copying little to do, and rows often share them.
    bool in_range = row_indices == known_good;
    if (!in_range) {
      in_range = true;
      for (long i = column; i < (SAME_INDEX ? column + 1 : end); ++i) {
        in_range &= wrapped_index(row_indices[i * index_step], bounds) != bounds.size;
      }
      if (in_range && column == 0 && end == length) known_good = row_indices;
    }
    const long first_index = row_indices[0];
    for (; in_range && column < end; column += WIDTH) {
      long index = SAME_INDEX ? first_index : (long)row_indices[column * index_step];
      if (index < 0) index += bounds.size;
      STORE_ALIGNED(REAL, LOAD_ALIGNED(REAL, x + start[2] + index * stride + column * x_step),
                    y + start[0] + column * y_step);
    }
    for (; column < end; column += WIDTH) {
      const long index = checked_index(row_indices[column * index_step], bounds, faults);
      VECTOR(REAL) value = SPLAT(REAL, 0);
      if (index != bounds.size)
        value = LOAD_ALIGNED(REAL, x + start[2] + index * stride + column * x_step);
      STORE_ALIGNED(REAL, value, y + start[0] + column * y_step);
    }
  }
}

#endif
