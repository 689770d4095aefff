// Stable merge sort of rows on a GPU. One launch sorts tiles of GROUP * SHARE elements on chip,
// which is all that a shorter row needs. Each later one doubles the length of the sorted runs.
// With ORDER, each element's first position moves with it.

#define WIDTH 1
#define NARROW 1
#include "query/key.h"
#include "query/sort_output.h"

#define TILE (GROUP * SHARE)
// An index into local memory in which items that each own a run do not meet in one bank.
#define SPREAD(index) ((index) + (index) / 32)

// It mirrors MergePass in query/merge_sort.cpp.
typedef struct {
  long rows;
  long length;
  long tiles;  // In a row.
  long run;    // In the first launch, the room for a row in a tile. Later, the runs' length.
  long x_start;
  Output output;
} Pass;

// Sets `taken` to how many of the first `count` of two merged runs come from the first.
#define SPLIT_MERGE(taken, count, a_length, b_length, A_KEY, B_KEY) \
  taken = (count) > (b_length) ? (count) - (b_length) : 0;          \
  for (uint high = min(count, a_length); taken < high;) {           \
    const uint i = taken + (high - taken) / 2, j = (count) - 1 - i; \
    if (A_KEY <= B_KEY)                                             \
      taken = i + 1;                                                \
    else                                                            \
      high = i;                                                     \
  }

// Merges keys [a, b) with [b, end), and gives the SHARE after the first `skipped`, and where they
// were.
INLINE void merge_share(local const Bits* keys, uint a, uint b, uint end, uint skipped, Bits* own,
                        uint* sources) {
  uint taken;
  SPLIT_MERGE(taken, skipped, b - a, end - b, keys[SPREAD(a + i)], keys[SPREAD(b + j)])
  uint i = a + taken;
  uint j = b + skipped - taken;
  Bits a_key = keys[SPREAD(i)];
  Bits b_key = keys[SPREAD(j)];
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const bool from_a = j >= end || (i < b && a_key <= b_key);
    own[turn] = from_a ? a_key : b_key;
    sources[turn] = from_a ? i++ : j++;
    const Bits next = keys[SPREAD(sources[turn] + 1)];
    a_key = from_a ? next : a_key;
    b_key = from_a ? b_key : next;
  }
}

kernel GROUP_SIZE(GROUP) void sort_tiles(const Pass pass, global const Bits* x, global Bits* y,
                                         global long* order) {
  local Bits keys[SPREAD(TILE + SHARE) + 1];
  local ushort positions[SPREAD(TILE)];
  const uint item = get_local_id(0);
  const uint room = pass.run;
  const int room_bits = 31 - clz(room);
  const long first_row = get_group_id(0) / pass.tiles << (31 - clz((uint)TILE) - room_bits);
  const long column = get_group_id(0) % pass.tiles * TILE;
  const uint length = min(pass.length - column, (long)TILE);
  const uint rows = min(pass.rows - first_row, (long)TILE);
  const long first = first_row * pass.length + column;
  x += pass.x_start + first;

  // Empty places get the last key, and stay behind a row's own.
  UNROLL for (uint turn = 0, i = item; turn < SHARE; ++turn, i += GROUP) {
    const uint row = i >> room_bits, along = i & (room - 1);
    keys[SPREAD(i)] = row < rows && along < length ? key_of(x[row * length + along]) : LAST_KEY;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Bits own[SHARE];
  uint from[SHARE];
  UNROLL for (int i = 0; i < SHARE; ++i) {
    from[i] = item * SHARE + i;
    own[i] = keys[SPREAD(from[i])];
  }
  UNROLL for (int round = 0; round < SHARE; ++round) {
    UNROLL for (int i = round % 2; i + 1 < SHARE; i += 2) {
      const Bits a = own[i], b = own[i + 1];
      const uint a_from = from[i], b_from = from[i + 1];
      own[i] = min(a, b);
      own[i + 1] = max(a, b);
      from[i] = b < a ? b_from : a_from;
      from[i + 1] = b < a ? a_from : b_from;
    }
  }
  ROLLED for (uint run = SHARE;; run *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < SHARE; ++i) {
      keys[SPREAD(item * SHARE + i)] = own[i];
      positions[SPREAD(item * SHARE + i)] = from[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (run == room) break;
    const uint pair = item * SHARE & ~(2 * run - 1);
    merge_share(keys, pair, pair + run, pair + 2 * run, item * SHARE - pair, own, from);
    UNROLL for (int i = 0; i < SHARE; ++i) from[i] = positions[SPREAD(from[i])];
  }
  UNROLL for (uint turn = 0, i = item; turn < SHARE; ++turn, i += GROUP) {
    const uint row = i >> room_bits, along = i & (room - 1);
    if (row >= rows || along >= length) continue;
    const uint source = positions[SPREAD(i)] & (room - 1);
    put(&pass.output, y, order, first + row * length + along, x[row * length + source],
        column + source);
  }
}

// A group writes one tile of the merge of two runs.
kernel GROUP_SIZE(GROUP) void merge_runs(const Pass pass, global const Bits* x, global Bits* y,
                                         global long* order, global const uint* old_order) {
  local Bits keys[SPREAD(TILE + SHARE) + 1];
  local ushort positions[SPREAD(TILE)];
  local uint splits[2];
  const uint item = get_local_id(0);
  const long row_start = get_group_id(0) / pass.tiles * pass.length;
  const long column = get_group_id(0) % pass.tiles * TILE;
  const long pair = column & ~(2 * pass.run - 1);
  const uint a_length = min(pass.length - pair, pass.run);
  const uint b_length = min(pass.length - pair - a_length, pass.run);
  const uint skipped = column - pair;
  const uint length = min(pass.length - column, (long)TILE);
  x += pass.x_start + row_start + pair;

  if (item < 2) {
    const uint count = skipped + item * length;
    uint taken;
    SPLIT_MERGE(taken, count, a_length, b_length, key_of(x[i]), key_of(x[a_length + j]))
    splits[item] = taken;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // The tile holds its part of the first run, and then its part of the second.
  const uint a_first = splits[0];
  const uint a_count = splits[1] - a_first;
  const uint b_first = a_length + skipped - a_first;
#define SOURCE(i) ((i) < a_count ? a_first + (i) : b_first + (i) - a_count)
  UNROLL for (uint turn = 0, i = item; turn < SHARE; ++turn, i += GROUP) {
    if (i < length) keys[SPREAD(i)] = key_of(x[SOURCE(i)]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Bits own[SHARE];
  uint from[SHARE];
  merge_share(keys, 0, a_count, length, min(item * SHARE, length), own, from);
  UNROLL for (int i = 0; i < SHARE; ++i) positions[SPREAD(item * SHARE + i)] = from[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  // All loads come first, so that they are in flight together.
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const uint position = positions[SPREAD(min(turn * GROUP + item, length - 1))];
    own[turn] = x[SOURCE(position)];
    if (ORDER) from[turn] = old_order[row_start + pair + SOURCE(position)];
  }
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const uint i = turn * GROUP + item;
    if (i < length) put(&pass.output, y, order, row_start + column + i, own[turn], from[turn]);
  }
}
