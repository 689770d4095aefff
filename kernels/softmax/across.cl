// Softmax in which each lane of a work item has a row to itself. It suits rows that are shorter
// than a vector, and rows whose neighbours lie closer than their own elements do. Each work item
// takes `share` vectors of rows.

#include "softmax/common.h"

// On a GPU, the loads of a batch are in flight together.
#define BATCH (WIDTH == 1 ? 8 : 1)

// Runs `statement` for each `value` that `load` gives for `i`. Past the end they are `filler`.
#define FOR_EACH(count, load, filler, statement)                            \
  for (long first = 0; first < (count); first += BATCH) {                   \
    vector values[BATCH];                                                   \
    UNROLL for (int turn = 0; turn < BATCH; ++turn) {                       \
      const long i = first + turn;                                          \
      values[turn] = turn == 0 || i < (count) ? load : SPLAT(REAL, filler); \
    }                                                                       \
    UNROLL for (int turn = 0; turn < BATCH; ++turn) {                       \
      const long i = first + turn;                                          \
      const vector value = values[turn];                                    \
      statement;                                                            \
    }                                                                       \
  }
#define EACH_X(statement) \
  FOR_EACH(length, load_stored(x + i * x_step, x_apart, lanes), NOTHING, statement)

// With SPLIT, the rows are too few to fill a GPU, so they are cut into segments. A first launch
// leaves each segment's maximum and sum, as [segment][2][row], and a second combines them.
typedef struct {
  long length;
  long count;
  long only_summaries;
} Segments;

INLINE void softmax_lanes(const Layout* layout, global const stored* x, global stored* y,
                          long lanes, const Segments* segments, global real* summaries) {
  const long x_step = layout->strides[0][RANK - 1];
  const long y_step = layout->strides[1][RANK - 1];
  const long x_apart = WIDTH == 1 ? 1 : layout->strides[0][RANK - 2];
  const long y_apart = WIDTH == 1 ? 1 : layout->strides[1][RANK - 2];
  const long segment = SPLIT ? get_group_id(1) : 0;
  const long length = min(segments->length, layout->shape[RANK - 1] - segment * segments->length);
  x += segment * segments->length * x_step;
  y += segment * segments->length * y_step;

  vector maximum = SPLAT(REAL, LOWEST);
  vector sum = SPLAT(REAL, 0);
  vector excess = sum;
  if (!SPLIT || segments->only_summaries) {
    EACH_X(maximum = fmax(maximum, value))
    EACH_X(ADD_COMPENSATED(vector, sum, excess, exp(value - maximum)))
  }
#if SPLIT
  const long rows = layout->rows;
  if (segments->only_summaries) {
    summaries[2 * segment * rows] = maximum;
    summaries[(2 * segment + 1) * rows] = sum;
    return;
  }
  FOR_EACH(segments->count, summaries[2 * i * rows], LOWEST, maximum = fmax(maximum, value))
  FOR_EACH(segments->count, summaries[(2 * i + 1) * rows] * exp(summaries[2 * i * rows] - maximum),
           0, ADD_COMPENSATED(real, sum, excess, value))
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
  const long first = get_global_id(0) * share;
  for (long number = first; number < first + share; ++number) {
    const long column = number % vectors * WIDTH;
    const long row = number / vectors * side + column;
    if (row >= layout.rows) return;
    long start[ARRAYS];
    locate_row(start, &layout, row);
    softmax_lanes(&layout, x + start[0], y + start[1], WIDTH == 1 ? 1 : side - column, &segments,
                  summaries + row);
  }
}
