// One pass of a stable radix sort of rows, on the byte of the key at `shift`. Each group takes a
// tile of a row. The counts lie as [row][digit][tile], so their prefix sum along a row tells where
// each tile's elements of each digit end. With ORDER, each element's first position moves with it.

#define WIDTH 1
#include "query/key.h"

typedef int Term;
#include "query/group_scan.h"

#define DIGITS 256

typedef struct {
  long length;  // Of a row.
  long tile_length;
  long tiles;  // In a row.
  long shift;
  long x_start;
  long y_start;
  long order_start;  // Of the order that is written.
} Pass;

typedef struct {
  long row_start;
  long column;
  int length;
  long counts;  // The index of its count of digit 0.
} Tile;

INLINE Tile find_tile(const Pass* pass) {
  const long row = get_group_id(0) / pass->tiles;
  const long number = get_group_id(0) - row * pass->tiles;
  Tile tile;
  tile.row_start = row * pass->length;
  tile.column = number * pass->tile_length;
  tile.length = min(pass->tile_length, pass->length - tile.column);
  tile.counts = row * pass->tiles * DIGITS + number;
  return tile;
}

INLINE uint digit_of(Bits bits, const Pass* pass) {
  return (key_of(bits) >> (int)pass->shift) & (DIGITS - 1);
}

// Neighbours often share a digit, so they count in separate copies and do not wait for each other.
#define COPIES 4

kernel GROUP_SIZE(GROUP) void radix_count(const Pass pass, global const Bits* x,
                                          global long* counts) {
  local uint seen[DIGITS * COPIES];
  const Tile tile = find_tile(&pass);
  const int item = get_local_id(0);
  x += pass.x_start + tile.row_start + tile.column;
  for (int i = item; i < DIGITS * COPIES; i += GROUP) seen[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < tile.length; i += GROUP) {
    local uint* count = seen + digit_of(x[i], &pass) * COPIES + i % COPIES;
    if (GROUP == 1) {
      ++*count;
    } else {
      atomic_inc(count);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int digit = item; digit < DIGITS; digit += GROUP) {
    uint count = 0;
    UNROLL for (int copy = 0; copy < COPIES; ++copy) count += seen[digit * COPIES + copy];
    counts[tile.counts + digit * pass.tiles] = count;
  }
}

#if GROUP > 1

// A tile has GROUP * SHARE entries, each a digit above a position in the tile.
#define ENTRY(digit, position) ((digit) << 16 | (position))
#define BUCKETS 16

// Sorts the entries by the four bits at `shift`. Each item counts its own run of them.
INLINE void sort_entries(local uint* entries, int shift, local ushort* ranks, local Term* scratch) {
  const int item = get_local_id(0);
  uint own[SHARE];
  UNROLL for (int bucket = 0; bucket < BUCKETS; ++bucket) ranks[bucket * GROUP + item] = 0;
  UNROLL for (int i = 0; i < SHARE; ++i) {
    own[i] = entries[SPREAD(item * SHARE + i)];
    ++ranks[(own[i] >> shift) % BUCKETS * GROUP + item];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  UNROLL for (int i = 0; i < BUCKETS; ++i) sum += ranks[item * BUCKETS + i];
  sum = sum_before(0, sum, scratch);
  UNROLL for (int i = 0; i < BUCKETS; ++i) {
    const int count = ranks[item * BUCKETS + i];
    ranks[item * BUCKETS + i] = sum;
    sum += count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int i = 0; i < SHARE; ++i) {
    const int rank = ranks[(own[i] >> shift) % BUCKETS * GROUP + item]++;
    entries[SPREAD(rank)] = own[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#endif

// In the first pass, the old order is that of the positions themselves.
#define MOVE(from, to)                                                                     \
  do {                                                                                     \
    const long place = tile.row_start + (to);                                              \
    y[pass.y_start + place] = x[from];                                                     \
    if (ORDER) {                                                                           \
      const long column = tile.column + (from);                                            \
      order[pass.order_start + place] =                                                    \
          pass.shift == 0 ? column : old_order[old_order_start + tile.row_start + column]; \
    }                                                                                      \
  } while (0)

kernel GROUP_SIZE(GROUP) void radix_move(const Pass pass, global const Bits* x, global Bits* y,
                                         global const long* ends, global const long* old_order,
                                         long old_order_start, global long* order) {
  local long places[DIGITS];
  const Tile tile = find_tile(&pass);
  x += pass.x_start + tile.row_start + tile.column;
  ends += tile.counts;

#if GROUP == 1
  for (int digit = 0; digit < DIGITS; ++digit) {
    places[digit] = digit == 0 && tile.column == 0 ? 0 : ends[digit * pass.tiles - 1];
  }
  for (int i = 0; i < tile.length; ++i) MOVE(i, places[digit_of(x[i], &pass)]++);
#else
  // The tile is sorted on chip first, so that neighbouring items write neighbouring elements.
  local uint entries[SPREAD(GROUP * SHARE)];
  local ushort ranks[BUCKETS * GROUP];
  local Term scratch[SCAN_SCRATCH];
  const int item = get_local_id(0);
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const int i = turn * GROUP + item;
    entries[SPREAD(i)] = ENTRY(i < tile.length ? digit_of(x[i], &pass) : DIGITS - 1, i);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  sort_entries(entries, 16, ranks, scratch);
  sort_entries(entries, 20, ranks, scratch);
  for (int i = item; i < tile.length; i += GROUP) {
    const uint digit = entries[SPREAD(i)] >> 16;
    if (i == tile.length - 1 || entries[SPREAD(i + 1)] >> 16 != digit) {
      places[digit] = ends[digit * pass.tiles] - (i + 1);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < tile.length; i += GROUP) {
    const uint entry = entries[SPREAD(i)];
    MOVE(entry & 0xffff, places[entry >> 16] + i);
  }
#endif
}
