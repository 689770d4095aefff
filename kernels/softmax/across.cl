// Softmax in which each lane of a work item has a row to itself. It suits rows that are shorter
// than a vector, and rows whose neighbours lie closer than their own elements do. Each work item
// takes `share` vectors of rows, and has BATCH loads in flight together.

#include "softmax/common.h"

// Runs `statement` for each `value` of the row, at `i`. Past its end they are NOTHING.
#define EACH_X(statement)                                                                  \
  for (long first = 0; first < length; first += BATCH) {                                   \
    vector values[BATCH];                                                                  \
    UNROLL for (int turn = 0; turn < BATCH; ++turn) {                                      \
      const long i = first + turn;                                                         \
      values[turn] = turn == 0 || i < length ? load_stored(x + i * x_step, x_apart, lanes) \
                                             : SPLAT(REAL, NOTHING);                       \
    }                                                                                      \
    UNROLL for (int turn = 0; turn < BATCH; ++turn) {                                      \
      const long i = first + turn;                                                         \
      const vector value = values[turn];                                                   \
      statement;                                                                           \
    }                                                                                      \
  }

// With SPLIT, the rows are too few to fill a GPU, so they are cut into segments, which interleave.
// A first launch leaves the maximum and sum of each, and a second is given those of each row.
typedef struct {
  long count;
  long only_summaries;
} Segments;

INLINE void softmax_lanes(const Layout* layout, global const stored* x, global stored* y,
                          long lanes, const Segments* segments, long segment,
                          global real* summary) {
  const long apart = SPLIT ? segments->count : 1;
  const long x_step = layout->strides[0][RANK - 1] * apart;
  const long y_step = layout->strides[1][RANK - 1] * apart;
  const long x_apart = WIDTH == 1 ? 1 : layout->strides[0][RANK - 2];
  const long y_apart = WIDTH == 1 ? 1 : layout->strides[1][RANK - 2];
  const long length = (layout->shape[RANK - 1] - segment + apart - 1) / apart;
  x += segment * layout->strides[0][RANK - 1];
  y += segment * layout->strides[1][RANK - 1];

  vector maximum = SPLAT(REAL, LOWEST);
  vector sum = SPLAT(REAL, 0);
  vector excess = sum;
  if (!SPLIT || segments->only_summaries) {
    EACH_X(maximum = fmax(maximum, value))
    EACH_X(ADD_COMPENSATED(vector, sum, excess, exp(value - maximum)))
  }
#if SPLIT
  if (segments->only_summaries) {
    summary[0] = maximum;
    summary[1] = sum;
    return;
  }
  maximum = summary[0];
  sum = summary[1];
#endif
  const vector scale = SCALE_OF(sum);
  EACH_X(if (i < length)
             store_stored(SCALED(UNSCALED(value - maximum), scale), y + i * y_step, y_apart, lanes))
}

kernel MANY_LOADS(1024) void softmax_across(const Layout layout, global const stored* x,
                                            global stored* y, long share, const Segments segments,
                                            global real* summaries) {
  // The lanes of a vector lie along the last axis but one.
  const long side = layout.shape[RANK - 2];
  const long vectors = (side + WIDTH - 1) / WIDTH;
  const long segment = SPLIT ? get_global_id(0) / layout.rows : 0;
  if (segment >= segments.count) return;
  const long first = (get_global_id(0) - segment * layout.rows) * share;
  for (long number = first; number < first + share; ++number) {
    const long column = WIDTH == 1 ? 0 : number % vectors * WIDTH;
    const long row = WIDTH == 1 ? number : number / vectors * side + column;
    if (row >= layout.rows) return;
    long start[ARRAYS];
    locate_row(start, &layout, row);
    const long summary = segments.only_summaries ? row * segments.count + segment : row;
    softmax_lanes(&layout, x + start[0], y + start[1], WIDTH == 1 ? 1 : side - column, &segments,
                  segment, summaries + 2 * summary);
  }
}
