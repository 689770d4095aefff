// One pass of a stable radix sort of rows, on the byte of the key at `shift`. Each group takes a
// tile of a row. The counts lie as [row][digit][tile], so their prefix sum along a row tells where
// each tile's elements of each digit end. With ORDER, each element's first position moves with it.

#define WIDTH 1
#include "query/key.h"
#include "query/sort_output.h"

typedef int Term;
#include "query/group_scan.h"

#define DIGITS 256

typedef struct {
  long length;  // Of a row.
  long tile_length;
  long tiles;  // In a row.
  long shift;
  long x_start;
  Output output;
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
#if GROUP == 1
  for (int i = 0; i < tile.length; ++i) ++seen[digit_of(x[i], &pass) * COPIES + i % COPIES];
#else
  Bits elements[SHARE];
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    elements[turn] = x[min(turn * GROUP + item, tile.length - 1)];
  }
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    if (turn * GROUP + item < tile.length) {
      atomic_inc(seen + digit_of(elements[turn], &pass) * COPIES + item % COPIES);
    }
  }
#endif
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
// An item counts 16 buckets in 8 words, whose high halves have the later ones.
#define WORDS 8

// Sorts the entries by the four bits at `shift`. Each item counts its own run of them.
INLINE void sort_entries(local uint* entries, int shift, local uint4* counters,
                         local Term* scratch) {
  const int item = get_local_id(0);
  local uint* const words = (local uint*)counters + item;
  local Term* const in_low_halves = scratch + SCAN_SCRATCH;
  uint own[SHARE];
  uint earlier[SHARE];
  UNROLL for (int word = 0; word < WORDS; ++word) words[word * GROUP] = 0;
  UNROLL for (int i = 0; i < SHARE; ++i) own[i] = entries[SPREAD(item * SHARE + i)];
  UNROLL for (int i = 0; i < SHARE; ++i) {
    local uint* const word = words + (own[i] >> shift) % WORDS * GROUP;
    earlier[i] = *word;
    *word = earlier[i] + ((own[i] >> shift & WORDS) == 0 ? 1 : 1 << 16);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint4 a = counters[2 * item], b = counters[2 * item + 1];
  const uint a_sum = a.x + a.y + a.z + a.w, sum = a_sum + b.x + b.y + b.z + b.w;
  const uint before = sum_before(0, sum, scratch);
  counters[2 * item] = before + (uint4)(0, a.x, a.x + a.y, a.x + a.y + a.z);
  counters[2 * item + 1] = before + a_sum + (uint4)(0, b.x, b.x + b.y, b.x + b.y + b.z);
  if (item == GROUP - 1) *in_low_halves = (before + sum) & 0xffff;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint high_start = *in_low_halves;
  UNROLL for (int i = 0; i < SHARE; ++i) {
    const uint both = earlier[i] + words[(own[i] >> shift) % WORDS * GROUP];
    const uint rank = (own[i] >> shift & WORDS) == 0 ? both & 0xffff : high_start + (both >> 16);
    entries[SPREAD(rank)] = own[i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#endif

// In the first pass, the old order is that of the positions themselves.
#define OLD_POSITION(from)                            \
  (pass.shift == 0 ? (Position)(tile.column + (from)) \
                   : old_order[tile.row_start + tile.column + (from)])

kernel GROUP_SIZE(GROUP) void radix_move(const Pass pass, global const Bits* x, global Bits* y,
                                         global const long* ends, global const Position* old_order,
                                         global long* order) {
  local long places[DIGITS];
  const Tile tile = find_tile(&pass);
  x += pass.x_start + tile.row_start + tile.column;
  ends += tile.counts;

#if GROUP == 1
  for (int digit = 0; digit < DIGITS; ++digit) {
    places[digit] = digit == 0 && tile.column == 0 ? 0 : ends[digit * pass.tiles - 1];
  }
  for (int i = 0; i < tile.length; ++i) {
    const long place = tile.row_start + places[digit_of(x[i], &pass)]++;
    put(&pass.output, y, order, place, x[i], ORDER ? OLD_POSITION(i) : 0);
  }
#else
  // The tile is sorted on chip first, so that neighbouring items write neighbouring elements.
  local uint entries[SPREAD(GROUP * SHARE)];
  local uint4 counters[WORDS / 4 * GROUP];
  local Term scratch[SCAN_SCRATCH + 1];
  const int item = get_local_id(0);
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const int i = turn * GROUP + item;
    entries[SPREAD(i)] = ENTRY(i < tile.length ? digit_of(x[i], &pass) : DIGITS - 1, i);
  }
  for (int digit = item; digit < DIGITS; digit += GROUP) places[digit] = ends[digit * pass.tiles];
  barrier(CLK_LOCAL_MEM_FENCE);
  sort_entries(entries, 16, counters, scratch);
  sort_entries(entries, 20, counters, scratch);
  for (int i = item; i < tile.length; i += GROUP) {
    const uint digit = entries[SPREAD(i)] >> 16;
    if (i == tile.length - 1 || entries[SPREAD(i + 1)] >> 16 != digit) {
      places[digit] -= i + 1;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // All loads come first, so that they are in flight together.
  Bits elements[SHARE];
  Position positions[SHARE];
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const int from = entries[SPREAD(min(turn * GROUP + item, tile.length - 1))] & 0xffff;
    elements[turn] = x[from];
    positions[turn] = ORDER ? OLD_POSITION(from) : 0;
  }
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const int i = turn * GROUP + item;
    if (i >= tile.length) break;
    const long place = tile.row_start + places[entries[SPREAD(i)] >> 16] + i;
    put(&pass.output, y, order, place, elements[turn], positions[turn]);
  }
#endif
}
