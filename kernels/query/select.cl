// Selection by mask. Each group takes a tile of GROUP * SHARE elements: one kernel counts what it
// keeps, and after a prefix sum of the counts another writes that out.
//
// REAL is an integer of the elements' size. With POSITIONS it writes where they are instead.

#define WIDTH 1
#include "vector.h"

typedef int Term;
#include "query/group_scan.h"

#define TILE (GROUP * SHARE)

INLINE int items_left(long size, long first) { return clamp(size - first, 0L, (long)SHARE); }

INLINE int count_set(global const uchar* mask, int size) {
  int count = 0;
  if (size == SHARE) {
    for (int i = 0; i < SHARE; ++i) count += mask[i] != 0;
  } else {
    for (int i = 0; i < size; ++i) count += mask[i] != 0;
  }
  return count;
}

kernel GROUP_SIZE(GROUP) void select_count(global const uchar* mask, long mask_start, long size,
                                           global long* counts) {
  local Term scratch[SCAN_SCRATCH];
  const long first = get_global_id(0) * (long)SHARE;
  const int own = count_set(mask + mask_start + first, items_left(size, first));
  const int total = sum_before(own, own, scratch);
  if (get_local_id(0) == GROUP - 1) counts[get_group_id(0)] = total;
}

kernel GROUP_SIZE(GROUP) void select_write(global const uchar* mask, long mask_start, long size,
                                           global const long* ends, global const REAL* x,
                                           long x_start, global REAL* y, long y_start) {
  local Term scratch[SCAN_SCRATCH];
  local ushort kept[TILE];
  const long tile = get_group_id(0);
  const int item = get_local_id(0);
  const long begin = tile == 0 ? 0 : ends[tile - 1];
  const int count = ends[tile] - begin;

  const long first = get_global_id(0) * (long)SHARE;
  const int left = count == 0 ? 0 : items_left(size, first);
  mask += mask_start + first;
  int next = GROUP == 1 ? 0 : sum_before(0, count_set(mask, left), scratch);
  for (int i = 0; i < left; ++i) {
    // An item that is alone may write ahead, which spares a CPU a branch that it cannot predict.
    if (GROUP == 1 || mask[i] != 0) kept[next] = item * SHARE + i;
    next += mask[i] != 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = item; i < count; i += GROUP) {
    // The bound holds even if another queue has changed the mask since it was counted.
    const long position = min(tile * TILE + kept[i], size - 1);
    y[y_start + begin + i] = POSITIONS ? (REAL)position : x[x_start + position];
  }
}
