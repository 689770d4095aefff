// Softmax in which each lane of a work item has a row to itself. It suits rows that are shorter
// than a vector, and rows whose neighbours lie closer than their own elements do. Each work item
// takes `share` vectors of rows.

#include "softmax/common.h"

INLINE void softmax_lanes(const Layout* layout, global const stored* x, global stored* y,
                          long lanes) {
  const long length = layout->shape[RANK - 1];
  const long x_step = layout->strides[0][RANK - 1];
  const long y_step = layout->strides[1][RANK - 1];
  const long x_apart = layout->strides[0][RANK - 2];
  const long y_apart = layout->strides[1][RANK - 2];

  vector maximum = SPLAT(REAL, LOWEST);
  for (long i = 0; i < length; ++i) {
    maximum = fmax(maximum, load_stored(x + i * x_step, x_apart, lanes));
  }
  vector sum = SPLAT(REAL, 0);
  vector excess = sum;
  for (long i = 0; i < length; ++i) {
    const vector power = exp(load_stored(x + i * x_step, x_apart, lanes) - maximum);
    ADD_COMPENSATED(vector, sum, excess, power);
  }
  const vector scale = SCALE_OF(sum);
  for (long i = 0; i < length; ++i) {
    const vector shifted = load_stored(x + i * x_step, x_apart, lanes) - maximum;
    store_stored(SCALED(UNSCALED(shifted), scale), y + i * y_step, y_apart, lanes);
  }
}

kernel void softmax_across(const Layout layout, global const stored* x, global stored* y,
                           long share) {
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
    softmax_lanes(&layout, x + start[0], y + start[1], side - column);
  }
}
