// Reduces a block of up to BLOCK vectors of the expression's values, in the cheapest way that is
// right for so few: floats with plain adds, and small integers in the narrow type PART.

// Two bits for each input.
#define ACCESS(i) (int)((ulong)(ACCESSES) >> (2 * (i)) & 3)
#define LANE_STEP(i) (ACCESS(i) == STRIDED ? layout->strides[i][RANK - 1] : ACCESS(i) != REPEATED)
#define BLOCK_STEP(i) (ACROSS ? layout->strides[i][RANK - 2] : LANE_STEP(i))

#define START_BATCH(i, type)                                                              \
  global const STORED(type)* from##i =                                                    \
      in##i + start[i] + column * LANE_STEP(i) + (first + batch * apart) * BLOCK_STEP(i); \
  VECTOR(STORED(type)) held##i[BATCH];

#define READ(i, type)                                                                 \
  held##i[turn] = SPLAT(STORED(type), 1);                                             \
  if (COUNTS) {                                                                       \
    if (ACROSS && ACCESS(i) == DENSE) PREFETCH(from##i + 512 / sizeof(STORED(type))); \
    READ_FROM(STORED(type), read##i, from##i, LANE_STEP(i), ACCESS(i))                \
    held##i[turn] = read##i;                                                          \
  }                                                                                   \
  from##i += apart * BLOCK_STEP(i);

#define TAKE(i, type) const VALUES(type) input##i = DECODE(type, held##i[turn]);
#define COUNTS (turn == 0 || batch + turn < steps)

// A GPU takes steps in batches of BATCH, whose loads are in flight together. On a CPU, unrolling
// pays for its time to compile only where a step is very little work.
#if GROUP > 1
#define EACH_BATCH ROLLED
#elif INPUTS == 1 && (ACROSS || BLOCK >= 64)
#define EACH_BATCH _Pragma("unroll 4")
#else
#define EACH_BATCH
#endif

#if KIND == SQUARES
#define FOUR_FROM(n) (Total)1 / (n), (Total)1 / (n + 1), (Total)1 / (n + 2), (Total)1 / (n + 3)
constant Total reciprocals[16] = {FOUR_FROM(1), FOUR_FROM(5), FOUR_FROM(9), FOUR_FROM(13)};
#endif

INLINE VECTOR(int) lane_numbers(void) {
  int lanes[WIDTH];
  UNROLL for (int lane = 0; lane < WIDTH; ++lane) lanes[lane] = lane;
  return LOAD(lanes);
}

// The vectors have `count` lanes, and start at `column` of the row at `start`. They are at `first`,
// `first + apart` and so on along the reduced axis.
INLINE State reduce_block(const Layout* layout, const long* start, long column, int count,
                          long first, long apart, int steps, Totals centre INPUT_PARAMETERS) {
  const VALUES(PART) nothing = SPLAT(COMPUTED(PART), (COMPUTED(PART))(IDENTITY));
  VALUES(PART) part = nothing;
  VECTOR(SIGNED(PART)) best_step = SPLAT(SIGNED(PART), 0);
#if KIND == SQUARES
  VALUES(PART) mean = nothing;
#elif KIND == MOMENTS
  VALUES(PART) distances = nothing;
#elif IS_SCALED
  Exponents exponent = EXPONENTS(0);
#endif
  EACH_BATCH for (int batch = 0; batch < steps; batch += BATCH) {
    FOR_INPUTS(START_BATCH)
    UNROLL for (int turn = 0; turn < BATCH;
                ++turn){FOR_INPUTS(READ)} UNROLL for (int turn = 0; turn < BATCH; ++turn) {
      FOR_INPUTS(TAKE)
      COMPUTE
#if RESULT0 == VALUE
      VALUES(PART) value = CONVERT(COMPUTED(PART), result0);
#else
      VALUES(PART) value = CONVERT(COMPUTED(PART), CAST(RESULT0, VALUE, result0));
#endif
#if KIND == SQUARES
      // Welford's update, on distances from the block's first value. Between halves of the values
      // none overflows, which would give NaN.
      value *= (COMPUTED(PART))0.5f;
      if (batch + turn == 0) centre = value;
      value -= centre;
      const VALUES(PART) from_mean = value - mean;
      if (COUNTS) mean += from_mean * reciprocals[batch + turn];
      value = from_mean * (value - mean);
#elif KIND == MOMENTS
      value -= centre;
#endif
      if (!COUNTS) value = nothing;
#if KIND == MOMENTS
      distances += value;
      value *= value;
#elif IS_SCALED
      value = take_exponent(value, &exponent);
#endif
#if FINDS_POSITION
      const VECTOR(SIGNED(PART)) here = SPLAT(SIGNED(PART), (SIGNED(PART))(batch + turn));
      best_step = WHERE(PART, DISPLACES(value, part), here, best_step);
      part = WHERE(PART, DISPLACES(value, part), value, part);
#else
      part = COMBINE(PART, part, value);
#endif
    }
  }

  State state = empty_state();
  state.value = CONVERT(COMPUTED(TOTAL), WHERE(PART, lane_numbers() < count, part, nothing));
#if FINDS_POSITION
  const long stride = layout->strides[POSITIONS][RANK - 1 - ACROSS];
  const VECTOR(long) along =
      CONVERT(long, best_step) * apart + first + CONVERT(long, lane_numbers()) * (long)!ACROSS;
  const VECTOR(long) aside = (CONVERT(long, lane_numbers()) + column) *
                             (ACROSS ? layout->strides[POSITIONS][RANK - 1] : 0);
  state.extra =
      WHERE(INT64, lane_numbers() < count, start[POSITIONS] + along * stride + aside, state.extra);
#elif KIND == SQUARES
  state.mean = WHERE(PART, lane_numbers() < count, centre, nothing);
  state.mean_rest = WHERE(PART, lane_numbers() < count, mean, nothing);
  state.count = WHERE(PART, lane_numbers() < count, SPLAT(COMPUTED(PART), (Total)steps), nothing);
#elif KIND == MOMENTS
  state.extra = WHERE(PART, lane_numbers() < count, distances, nothing);
#elif IS_SCALED
  state.extra = WHERE(INT64, lane_numbers() < count, CONVERT(long, exponent), state.extra);
#endif
  return state;
}
