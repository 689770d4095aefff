// Sorts rows of 4 or 8 bytes on a CPU with wide vectors. The elements become keys, which are
// partitioned in place until a bitonic network can sort them in registers.
//
// It is not stable, but that shows only among elements that differ and have one key: the zeros and
// NaN. restore() puts those back in their first order.

#include "query/key.h"

#include "query/lanes.h"

// The vectors that a partition takes from one end at a time, and the most that a network sorts.
#define BATCH 4
#define LEAF 16

// Keys from `low` to `high`, at positions from `begin` up to `end`.
typedef struct {
  long begin;
  long end;
  ulong low;
  ulong high;
} Range;

DEFINE_KEYS(Keys, keys_of, bits_of)

INLINE int lanes_left(long count) { return count < 0 ? 0 : count < WIDTH ? count : WIDTH; }

INLINE void order_pair(Keys* a, Keys* b, Keys other) {
  *b = higher(*a, other);
  *a = lower(*a, other);
}

// Sorts up to `vectors` vectors, a power of two, and turns them back into elements.
INLINE void sort_leaf(global Bits* keys, int count, int vectors) {
  Keys held[LEAF];
  UNROLL for (int i = 0; i < LEAF; ++i) {
    if (i < vectors)
      held[i] = sort_lanes(load_first(keys + i * WIDTH, lanes_left(count - i * WIDTH)));
  }
  UNROLL for (int run = 1; run < LEAF; run *= 2) {
    if (run >= vectors) continue;
    // The upper half comes out with its lanes reversed, which merge_lanes does not mind.
    UNROLL for (int i = 0; i < LEAF; ++i) {
      const int mirror = i ^ (2 * run - 1);
      if (i < mirror && i < vectors) {
        order_pair(held + i, held + mirror, PARTNERS(held[mirror], WIDTH - 1));
      }
    }
    UNROLL for (int apart = LEAF / 4; apart > 0; apart /= 2) {
      UNROLL for (int i = 0; i < LEAF; ++i) {
        if (apart < run && (i & apart) == 0 && i < vectors) {
          order_pair(held + i, held + (i | apart), held[i | apart]);
        }
      }
    }
    UNROLL for (int i = 0; i < LEAF; ++i) {
      if (i < vectors) held[i] = merge_lanes(held[i], WIDTH);
    }
  }
  UNROLL for (int i = 0; i < LEAF; ++i) {
    if (i < vectors) store_first(bits_of(held[i]), keys + i * WIDTH, lanes_left(count - i * WIDTH));
  }
}

// Writes the first `count` lanes to the two ends of the free space.
INLINE void deal(Keys keys, int count, Bits pivot, global Bits** left, global Bits** right) {
  const uint low = lanes_up_to(keys, pivot) & FIRST_LANES(count);
  const int lows = popcount(low);
  store_first(packed(keys, low), *left, lows);
  *left += lows;
  *right -= count - lows;
  store_first(packed(keys, ~low), *right, count - lows);
}

// Moves the keys up to `pivot` to the front, and counts them. There are more than two batches: one
// from each end is held in registers, which makes the room that the others are dealt into.
static long partition(global Bits* keys, long count, Bits pivot) {
  global Bits* left = keys;
  global Bits* right = keys + count;
  global Bits* begin = left + BATCH * WIDTH;
  global Bits* end = right - BATCH * WIDTH;
  Keys held[2 * BATCH];
  UNROLL for (int i = 0; i < BATCH; ++i) {
    held[i] = LOAD(left + i * WIDTH);
    held[BATCH + i] = LOAD(end + i * WIDTH);
  }
  Keys batch[BATCH];
  while (end - begin >= BATCH * WIDTH) {
    global const Bits* from = begin;
    if (begin - left <= right - end) {
      PREFETCH(begin + 16 * BATCH * WIDTH);
      begin += BATCH * WIDTH;
    } else {
      from = end -= BATCH * WIDTH;
      PREFETCH(end - 16 * BATCH * WIDTH);
    }
    UNROLL for (int i = 0; i < BATCH; ++i) batch[i] = LOAD(from + i * WIDTH);
    UNROLL for (int i = 0; i < BATCH; ++i) deal(batch[i], WIDTH, pivot, &left, &right);
  }
  const long rest = end - begin;
  UNROLL for (int i = 0; i < BATCH; ++i) {
    batch[i] = load_first(begin + i * WIDTH, lanes_left(rest - i * WIDTH));
  }
  UNROLL for (int i = 0; i < BATCH; ++i) {
    deal(batch[i], lanes_left(rest - i * WIDTH), pivot, &left, &right);
  }
  UNROLL for (int i = 0; i < 2 * BATCH; ++i) deal(held[i], WIDTH, pivot, &left, &right);
  return left - keys;
}

INLINE Bits median_of_sample(global const Bits* keys, long count) {
  Bits sample[WIDTH];
  const long step = count / WIDTH;
  UNROLL for (int i = 0; i < WIDTH; ++i) sample[i] = keys[i * step + step / 2];
  STORE(sort_lanes(LOAD(sample)), sample);
  return sample[WIDTH / 2];
}

INLINE bool needs_split(Range range) {
  return range.end - range.begin > LEAF * WIDTH && range.low < range.high;
}

// Leaves the lower part in `range` and returns the upper. Each split narrows the keys' bounds, and
// one `by_bounds` halves them, which limits the depth whatever the data.
static Range split(global Bits* keys, Range* range, bool by_bounds) {
  const long count = range->end - range->begin;
  keys += range->begin;
  const Bits pivot = by_bounds ? range->low + (range->high - range->low) / 2
                               : min((ulong)median_of_sample(keys, count), range->high - 1);
  const Range upper = {range->begin + partition(keys, count, pivot), range->end, pivot + 1UL,
                       range->high};
  range->end = upper.begin;
  range->high = pivot;
  return upper;
}

static void finish(global Bits* keys, long count) {
  if (count <= LEAF / 4 * WIDTH) {
    sort_leaf(keys, count, LEAF / 4);
  } else if (count <= LEAF / 2 * WIDTH) {
    sort_leaf(keys, count, LEAF / 2);
  } else if (count <= LEAF * WIDTH) {
    sort_leaf(keys, count, LEAF);
  } else {
    const Keys same = bits_of(LOAD(keys));
    for (long i = 0; i < count; i += WIDTH) store_first(same, keys + i, lanes_left(count - i));
  }
}

#define SAMPLED_DEPTH 48
#define MOST_DEPTH (SAMPLED_DEPTH + 64)

// Turns elements into keys, and tells whether the keys lose anything.
INLINE bool make_keys(global const Bits* x, global Bits* y, long begin, long end) {
  Keys lost = 0;
  for (long i = begin; i < end; i += WIDTH) {
    const int count = lanes_left(end - i);
    const Keys bits = load_first(x + i, count);
    const Keys keys = keys_of(bits);
    store_first(keys, y + i, count);
    lost |= LANE_NUMBERS < (Bits)count ? bits_of(keys) ^ bits : 0;
  }
  return lanes_up_to(lost, 0) != FIRST_LANES(WIDTH);
}

INLINE void sort_range(global Bits* y, Range whole) {
  Range waiting[MOST_DEPTH + 1];
  int depths[MOST_DEPTH + 1];
  waiting[0] = whole;
  depths[0] = 0;
  for (int count = 1; count > 0;) {
    Range range = waiting[--count];
    for (int depth = depths[count]; needs_split(range); ++count) {
      waiting[count] = split(y, &range, depth >= SAMPLED_DEPTH);
      depths[count] = ++depth;
    }
    finish(y + range.begin, range.end - range.begin);
  }
}

INLINE long first_with(global const Bits* sorted, long length, Bits key) {
  long begin = 0;
  while (begin < length) {
    const long middle = begin + (length - begin) / 2;
    if (key_of(sorted[middle]) < key) {
      begin = middle + 1;
    } else {
      length = middle;
    }
  }
  return begin;
}

INLINE void restore(global const Bits* x, global Bits* y, long length) {
  global Bits* zeros = y + first_with(y, length, SIGN_BIT);
  global Bits* nans = y + first_with(y, length, LAST_KEY);
  for (long i = 0; i < length; i += WIDTH) {
    const int count = lanes_left(length - i);
    const Keys bits = load_first(x + i, count);
    const Keys magnitude = bits & (SIGN_BIT - 1);
    const uint zero = lanes_up_to(magnitude, 0);
    const uint nan = ~lanes_up_to(magnitude, (Bits)INFINITE) & FIRST_LANES(count);
    if ((zero | nan) == 0) continue;
    store_first(packed(bits, zero), zeros, popcount(zero));
    store_first(packed(bits, nan), nans, popcount(nan));
    zeros += popcount(zero);
    nans += popcount(nan);
  }
}

// Each item sorts `share` whole rows.
kernel void quicksort_rows(global const Bits* x, long x_start, global Bits* y, long y_start,
                           long length, long rows, long share) {
  const long first = get_global_id(0) * share;
  for (long row = first; row < min(first + share, rows); ++row) {
    global const Bits* from = x + x_start + row * length;
    global Bits* to = y + y_start + row * length;
    const bool lossy = make_keys(from, to, 0, length);
    const Range whole = {0, length, 0, LAST_KEY};
    sort_range(to, whole);
    if (lossy) restore(from, to, length);
  }
}

// Where rows are few and long, each has `parts` ranges, a power of two. These kernels take one part
// or row for each item.

// The first range gets the row.
kernel void quicksort_start(global const Bits* x, long x_start, global Bits* y, long y_start,
                            long length, long parts, global Range* ranges, global uchar* lossy) {
  const long number = get_global_id(0);
  const long row = number / parts * length;
  const long share = (length + parts * WIDTH - 1) / (parts * WIDTH) * WIDTH;
  const long begin = row + number % parts * share;
  lossy[number] = make_keys(x + x_start, y + y_start, begin, min(begin + share, row + length));
  const Range whole = {row, row + length, 0, LAST_KEY};
  ranges[number] = whole;
}

// Shares every `apart`th range with the one halfway to the next.
kernel void quicksort_split(global Bits* y, long y_start, global Range* ranges, long apart) {
  ranges += get_global_id(0) * apart;
  Range lower = ranges[0];
  const Range none = {0, 0, 0, 0};
  ranges[apart / 2] = needs_split(lower) ? split(y + y_start, &lower, false) : none;
  ranges[0] = lower;
}

kernel void quicksort_finish(global Bits* y, long y_start, global const Range* ranges) {
  sort_range(y + y_start, ranges[get_global_id(0)]);
}

kernel void quicksort_restore(global const Bits* x, long x_start, global Bits* y, long y_start,
                              long length, long parts, global const uchar* lossy) {
  const long row = get_global_id(0);
  bool needed = false;
  for (long part = 0; part < parts; ++part) needed |= lossy[row * parts + part];
  if (needed) restore(x + x_start + row * length, y + y_start + row * length, length);
}
