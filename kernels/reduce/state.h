// What each kind of reduction keeps for each lane, and how it merges and finishes that.
//
// Macros: KIND; TOTAL, the type of a state's value; OUTPUT; TEAM and GROUP. Include dtype.h first.

// It mirrors Kind in reduce/engine.hpp.
#define SUM 0
#define SQUARES 1
#define MOMENTS 2
#define PRODUCT 3
#define LEAST 4
#define GREATEST 5
#define FIRST_LEAST 6
#define FIRST_GREATEST 7

#define IS_SUM (KIND <= MOMENTS)
#define FINDS_LEAST (KIND == LEAST || KIND == FIRST_LEAST)
#define FINDS_POSITION (KIND >= FIRST_LEAST)
#define IS_COMPENSATED (KIND <= SQUARES && IS_FLOAT(TOTAL))
#define IS_SCALED (KIND == PRODUCT && IS_FLOAT(TOTAL))

typedef COMPUTED(TOTAL) Total;
typedef VALUES(TOTAL) Totals;
typedef STORED(OUTPUT) Output;

// Beside its value, a state has a position, an exponent, or what rounding has taken from a sum.
// For MOMENTS the value sums the squares of distances from a centre, and `extra` the distances.
#if FINDS_POSITION
#define EXTRA long
#define NO_EXTRA LONG_MAX
#elif IS_SCALED
#define EXTRA long
#define NO_EXTRA 0
#else
#define EXTRA COMPUTED(TOTAL)
#define NO_EXTRA 0
#endif

typedef struct {
  Totals value;
  VECTOR(EXTRA) extra;
} State;

#if IS_SUM
#define IDENTITY 0
#elif KIND == PRODUCT
#define IDENTITY 1
#elif IS_FLOAT(TOTAL)
#define IDENTITY (FINDS_LEAST ? INFINITY : -INFINITY)
#elif TOTAL == BOOL
#define IDENTITY FINDS_LEAST
#else
#define HIGHEST (~0UL >> (64 - 8 * sizeof(Total) + IS_SIGNED(TOTAL)))
#define IDENTITY (FINDS_LEAST ? HIGHEST : ~HIGHEST)
#endif

// `then` in the lanes where a comparison of any type holds. Both values have the type `type`.
#if WIDTH == 1
#define WHERE(type, mask, then, otherwise) ((mask) ? (then) : (otherwise))
#else
#define WHERE(type, mask, then, otherwise) select(otherwise, then, CONVERT(SIGNED(type), mask))
#endif

#if IS_SCALED
#include "reduce/scaled.h"
#endif

#if FINDS_LEAST
#define IS_BEYOND(a, b) ((a) < (b))
#else
#define IS_BEYOND(a, b) ((a) > (b))
#endif
// NaN is beyond every number, and no NaN is beyond another.
#if IS_FLOAT(TOTAL)
#define DISPLACES(a, b) (IS_BEYOND(a, b) | (((a) != (a)) & ((b) == (b))))
#define REPLACES(a, b) (IS_BEYOND(a, b) | ((a) != (a)))
#else
#define DISPLACES IS_BEYOND
#define REPLACES IS_BEYOND
#endif

// For values of one type, with no regard to rounding or position.
#if IS_SUM
#define COMBINE(type, a, b) ((a) + (b))
#elif KIND == PRODUCT
#define COMBINE(type, a, b) ((a) * (b))
#else
#define COMBINE(type, a, b) WHERE(type, REPLACES(b, a), b, a)
#endif

INLINE State state_of(Total value, EXTRA extra) {
  State state;
  state.value = SPLAT(COMPUTED(TOTAL), value);
  state.extra = SPLAT(EXTRA, extra);
  return state;
}

INLINE State empty_state(void) { return state_of((Total)(IDENTITY), NO_EXTRA); }

INLINE State merge(State a, State b) {
#if IS_COMPENSATED
  // Knuth's two-sum, whose error is then folded back so that it stays below half an ulp. An
  // infinite sum has no error, and would make it NaN.
  const Totals sum = a.value + b.value;
  const Totals from_b = sum - a.value;
  const Totals error = ((a.value - (sum - from_b)) + (b.value - from_b)) + (a.extra + b.extra);
  const Totals folded = sum + error;
  a.value = WHERE(TOTAL, folded == folded, folded, sum);
  a.extra = WHERE(TOTAL, folded - folded == (Total)0, error - (folded - sum), (Totals)((Total)0));
#elif KIND == MOMENTS
  a.value += b.value;
  a.extra += b.extra;
#elif IS_SCALED
  Exponents taken = EXPONENTS(0);
  a.value = take_exponent(a.value * b.value, &taken);
  a.extra = a.extra + b.extra + CONVERT(long, taken);
#elif FINDS_POSITION
  const VECTOR(long) wins = CONVERT(long, DISPLACES(b.value, a.value));
  const VECTOR(long) loses = CONVERT(long, DISPLACES(a.value, b.value));
  const VECTOR(long) takes = wins | (~loses & (b.extra < a.extra));
  a.value = WHERE(TOTAL, takes, b.value, a.value);
  a.extra = WHERE(INT64, takes, b.extra, a.extra);
#else
  a.value = COMBINE(TOTAL, a.value, b.value);
#endif
  return a;
}

#if WIDTH == 1
#define FIRST_LANE(vector) (vector)
#else
#define FIRST_LANE(vector) (vector).s0
#endif

// Leaves the merge of all lanes in the first.
INLINE State merge_lanes(State state) {
  UNROLL for (int round = 0; (2 << round) <= WIDTH; ++round) {
    const int apart = WIDTH / 2 >> round;
    Total values[WIDTH];
    EXTRA extras[WIDTH];
    STORE(state.value, values);
    STORE(state.extra, extras);
    UNROLL for (int lane = 0; lane < WIDTH / 2; ++lane) {
      values[lane] = values[lane + apart];
      extras[lane] = extras[lane + apart];
    }
    State other;
    other.value = LOAD(values);
    other.extra = LOAD(extras);
    state = merge(state, other);
  }
  return state;
}

#ifdef STOKER_CUDA
INLINE State merge_in_warp(State state, int items) {
  UNROLL for (int apart = items / 2; apart > 0; apart /= 2) {
    const Total value = __shfl_down_sync(~0u, FIRST_LANE(state.value), apart);
    state = merge(state, state_of(value, __shfl_down_sync(~0u, FIRST_LANE(state.extra), apart)));
  }
  return state;
}
#endif

// Gives a team's first item the merge of its items' first lanes. Every item of the group calls it.
INLINE State merge_team(State state, local Total* values, local EXTRA* extras) {
#if defined(STOKER_CUDA) && TEAM > 1
  state = merge_in_warp(state, TEAM < 32 ? TEAM : 32);
  if (TEAM <= 32) return state;
  const int item = get_local_id(0);
  if (item % 32 == 0) {
    values[item / 32] = FIRST_LANE(state.value);
    extras[item / 32] = FIRST_LANE(state.extra);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  // A team of more than a warp is the whole group.
  if (item < 32)
    state = merge_in_warp(state_of(values[item % (GROUP / 32)], extras[item % (GROUP / 32)]),
                          GROUP / 32);
#elif TEAM > 1
  const int item = get_local_id(0);
  const int lane = item % TEAM;
  // Two rounds: a few leaders each take a part of the team, and the first then takes the leaders.
  UNROLL for (int round = 0; round < 2; ++round) {
    const int leaders = TEAM < 256 ? 4 : 16;
    const int takers = round == 0 ? leaders : 1;
    const int givers = round == 0 ? TEAM : leaders;
    if (round == 0 || lane < leaders) {
      values[item] = FIRST_LANE(state.value);
      extras[item] = FIRST_LANE(state.extra);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (int i = takers; lane < takers && i < givers; i += takers) {
      state = merge(state, state_of(values[item + i], extras[item + i]));
    }
  }
#endif
  return state;
}

// A float is divided, for a mean, and with `root` is a deviation.
typedef struct {
  long elements;  // Of one result.
  Total divisor;
  int root;
} Ending;

// Writes `count` lanes, `step` apart.
INLINE void write_result(State state, global Output* to, long step, int count, Ending ending) {
#if FINDS_POSITION
  const VECTOR(long) result = state.extra;
#else
#if KIND == MOMENTS
  state.value -= state.extra * state.extra / (Total)ending.elements;
  state.value = WHERE(TOTAL, state.value < (Total)0, SPLAT(COMPUTED(TOTAL), 0), state.value);
#endif
#if IS_SUM && IS_FLOAT(TOTAL)
  if (ending.divisor != 1) state.value /= ending.divisor;
  if (ending.root) state.value = sqrt(state.value);
#elif IS_SCALED
  state.value = with_exponent(state.value, state.extra);
#endif
  const VECTOR(STORED(OUTPUT)) result = ENCODE(OUTPUT, CAST(TOTAL, OUTPUT, state.value));
#endif
  if (count == WIDTH && step == 1) {
    STORE(result, to);
  } else {
    SCATTER(Output, result, to, step, count);
  }
}
