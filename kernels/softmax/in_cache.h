// A segment on a CPU: one work item passes over it several times while it stays in the cache.

INLINE vector load_x(Segment s, long i) {
  return load_stored(s.x + i * s.x_step, s.x_step, s.length - i);
}

INLINE void store_y(Segment s, long i, vector value) {
  store_stored(value, s.y + i * s.y_step, s.y_step, s.length - i);
}

INLINE void normalise(Segment s, Summary row) {
  const real scale = SCALE_OF(row.sum);
  for (long i = 0; i < s.length; i += WIDTH) {
    store_y(s, i, SCALED(UNSCALED(load_x(s, i) - row.maximum), scale));
  }
}

// Where y can hold the powers exactly, they are computed only once.
#define KEEPS_POWERS (!LOG && !IS_HALF(STORAGE))

INLINE Summary summarise(Segment s, bool whole_row, local real* scratch) {
  vector maximum = LOWEST;
  for (long i = 0; i < s.length; i += WIDTH) {
    const vector value = load_x(s, i);
    maximum = value > maximum ? value : maximum;  // One instruction, which fmax is not.
  }
  Summary summary;
  summary.maximum = largest_lane(maximum);

  vector sum = 0;
  vector excess = 0;
  for (long i = 0; i < s.length; i += WIDTH) {
    // Memory would be idle during this pass, and the next segment usually follows this one.
    if (DENSE) PREFETCH(s.x + s.length + i);
    const vector power = exp(load_x(s, i) - summary.maximum);
    ADD_COMPENSATED(vector, sum, excess, power);
    if (whole_row && KEEPS_POWERS) store_y(s, i, power);
  }
  summary.sum = sum_of_lanes(sum);

  if (whole_row && !KEEPS_POWERS) normalise(s, summary);
  const real scale = 1 / summary.sum;
  for (long i = 0; whole_row && KEEPS_POWERS && i < s.length; i += WIDTH) {
    store_y(s, i, load_stored(s.y + i * s.y_step, s.y_step, s.length - i) * scale);
  }
  return summary;
}
