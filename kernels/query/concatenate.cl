// Copies up to eight small arrays into their parts of one, on a GPU, where a launch for each would
// cost more than the copying. The second axis of the grid picks the part. A layout's arrays are the
// part of the result, and its source.

#define WIDTH 1
#include "vector.h"

#define ARRAYS 2
#define NARROW 1
#include "layout.h"
#include "places.h"

typedef struct {
  Layout each[PARTS];
} Layouts;

INLINE void copy_part(const Layout* layout, global REAL* to, global const REAL* from) {
  const Place first = get_group_id(0) * get_local_size(0) * TURNS + get_local_id(0);
  Place places[TURNS][ARRAYS];
  REAL values[TURNS];
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    const Place number = first + turn * (Place)get_local_size(0);
    locate_element(places[turn], layout, min(number, element_count(layout) - 1));
    values[turn] = from[layout->offsets[1] + places[turn][1]];
  }
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    if (first + turn * (Place)get_local_size(0) >= element_count(layout)) return;
    to[layout->offsets[0] + places[turn][0]] = values[turn];
  }
}

#define PART(i) global REAL *to##i, global const REAL *from##i

kernel void concatenate(const Layouts layouts, PART(0), PART(1), PART(2), PART(3), PART(4), PART(5),
                        PART(6), PART(7)) {
  global REAL* const to[] = {to0, to1, to2, to3, to4, to5, to6, to7};
  global const REAL* const from[] = {from0, from1, from2, from3, from4, from5, from6, from7};
  UNROLL for (int part = 0; part < PARTS; ++part) {
    if (part == get_group_id(1)) copy_part(&layouts.each[part], to[part], from[part]);
  }
}
