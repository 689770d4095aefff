// Gathers on a GPU. The layout has the result's shape, and its arrays are the result, the indices,
// and the source at index 0. SAME_INDEX is set if a whole row has one index. If WIDTH is more than
// 1, rows are also made of whole, aligned vectors.

#include "dtype.h"

#define ARRAYS 3
#include "layout.h"

#include "query/index.h"

#include "places.h"

// A group's items take TURNS vectors each, in turn. Their loads are in flight together.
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
