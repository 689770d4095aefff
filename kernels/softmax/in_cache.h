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

// Each maximum and each compensated addition waits for the last, so they take runs of vectors.
#define RUN (DENSE ? 4 : 1)

INLINE long length_in_runs(Segment s) {
  return RUN > 1 ? s.length / (RUN * WIDTH) * (RUN * WIDTH) : 0;
}

// One instruction, which fmax is not. It passes over a NaN in `value`.
INLINE vector larger(vector value, vector so_far) { return value > so_far ? value : so_far; }

INLINE real maximum_of(Segment s) {
  vector maximum = LOWEST;
  long i = 0;
  while (i < length_in_runs(s)) {
    vector of_run = LOWEST;
    UNROLL for (int next = 0; next < RUN; ++next, i += WIDTH) {
      of_run = larger(load_stored(s.x + i, 1, WIDTH), of_run);
    }
    maximum = larger(of_run, maximum);
  }
  for (; i < s.length; i += WIDTH) maximum = larger(load_x(s, i), maximum);
  return largest_lane(maximum);
}

// Where a row's unscaled results wait for its sum, so that its powers are computed only once.
typedef enum { NOWHERE, IN_LOCAL, IN_Y } Waiting;

// Of `vectors` from element `i`. Only a single one may be partial.
INLINE vector sum_of_powers(Segment s, long i, int vectors, real maximum, Waiting waiting,
                            local real* kept) {
  vector sum = 0;
  UNROLL for (int next = 0; next < vectors; ++next, i += WIDTH) {
    // Memory would be idle during this pass, and the next segment usually follows this one.
    if (DENSE) PREFETCH(s.x + s.length + i);
    if (DENSE && !STREAMING && waiting == IN_LOCAL) PREFETCH(s.y + i);
    const long count = vectors > 1 ? WIDTH : s.length - i;
    const vector shifted = load_stored(s.x + i * s.x_step, s.x_step, count) - maximum;
    const vector power = exp(shifted);
    sum += power;
    if (waiting == IN_LOCAL) STORE(LOG ? shifted : power, kept + i);
    if (waiting == IN_Y) store_stored(power, s.y + i * s.y_step, s.y_step, count);
  }
  return sum;
}

INLINE void write_kept(Segment s, local const real* kept, vector scale) {
  long i = 0;
  if (STREAMING) {
    i = min((long)(-(ulong)s.y % sizeof(stored_vector) / sizeof(stored)), s.length);
    store_stored(SCALED(LOAD(kept), scale), s.y, 1, i);
    for (; i + WIDTH <= s.length; i += WIDTH) {
      STREAM(STORED(STORAGE), ENCODE(STORAGE, SCALED(LOAD(kept + i), scale)), s.y + i);
    }
  }
  for (; i < s.length; i += WIDTH) store_y(s, i, SCALED(LOAD(kept + i), scale));
}

INLINE Summary summarise(Segment s, bool whole_row, local real* kept) {
  Waiting waiting = NOWHERE;
  if (whole_row && !LOG && !IS_HALF(STORAGE)) waiting = IN_Y;
  if (whole_row && s.length + WIDTH <= KEPT) waiting = IN_LOCAL;

  const real maximum = maximum_of(s);
  vector sum = 0;
  vector excess = 0;
  long i = 0;
  for (; i < length_in_runs(s); i += RUN * WIDTH) {
    ADD_COMPENSATED(vector, sum, excess, sum_of_powers(s, i, RUN, maximum, waiting, kept));
  }
  for (; i < s.length; i += WIDTH) {
    ADD_COMPENSATED(vector, sum, excess, sum_of_powers(s, i, 1, maximum, waiting, kept));
  }
  const Summary summary = {maximum, sum_of_lanes(sum)};
  if (!whole_row) return summary;

  const vector scale = SCALE_OF((vector)summary.sum);  // PoCL's scalar log is slower.
  if (waiting == IN_LOCAL) write_kept(s, kept, scale);
  if (waiting == NOWHERE) normalise(s, summary);
  for (i = 0; waiting == IN_Y && i < s.length; i += WIDTH) {
    store_y(s, i, load_stored(s.y + i * s.y_step, s.y_step, s.length - i) * scale);
  }
  return summary;
}
