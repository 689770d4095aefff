// What each kind of reduction keeps for each lane, and how it merges and finishes that.
//
// Macros: KIND; TOTAL, the type of a state's value; and OUTPUT. Include dtype.h first.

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

// For SQUARES the value sums the squares of distances from the mean, which is kept in two parts.
#if KIND == SQUARES
#define MEAN_MEMBERS(X) \
  X(COMPUTED(TOTAL), mean) X(COMPUTED(TOTAL), mean_rest) X(COMPUTED(TOTAL), count)
#else
#define MEAN_MEMBERS(X)
#endif
#define EACH_MEMBER(X) X(COMPUTED(TOTAL), value) X(EXTRA, extra) MEAN_MEMBERS(X)

#define VECTOR_MEMBER(T, name) VECTOR(T) name;
typedef struct {
  EACH_MEMBER(VECTOR_MEMBER)
} State;

// One lane of a state, as it is stored. reduce/engine.cpp has its largest size.
#define SCALAR_MEMBER(T, name) T name;
typedef struct {
  EACH_MEMBER(SCALAR_MEMBER)
} Lane;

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

INLINE State state_of(Lane lane) {
  State state;
#define SPLAT_MEMBER(T, name) state.name = SPLAT(T, lane.name);
  EACH_MEMBER(SPLAT_MEMBER)
  return state;
}

INLINE State empty_state(void) {
  const Lane empty = {(Total)(IDENTITY), NO_EXTRA};
  return state_of(empty);
}

// What rounding took from `sum`, which is a + b: Knuth's two-sum.
#define SUM_ERROR(a, b, sum) (((a) - ((sum) - ((sum) - (a)))) + ((b) - ((sum) - (a))))

#if KIND == SQUARES
// Gives `a` the mean and count of both, and returns what the squares gain about that mean. The
// formula is Chan, Golub and LeVeque's.
INLINE Totals merge_means(State* a, State b) {
  const Totals count = a->count + b.count;
  const Totals share = WHERE(TOTAL, count == (Total)0, count, b.count / count);
  const Totals apart = (b.mean - a->mean) + (b.mean_rest - a->mean_rest);
  const Totals gain = apart * share * a->count * apart;
  const Totals step = a->mean_rest + apart * share;
  const Totals mean = a->mean + step;
  a->mean_rest = WHERE(TOTAL, a->count == (Total)0, b.mean_rest, SUM_ERROR(a->mean, step, mean));
  a->mean = WHERE(TOTAL, a->count == (Total)0, b.mean, mean);
  a->count = count;
  return gain;
}
#endif

INLINE State merge(State a, State b) {
#if KIND == SQUARES
  b.value += merge_means(&a, b);
#endif
#if IS_COMPENSATED
  // The error is folded back so that it stays below half an ulp. An infinite sum has no error, and
  // would make it NaN.
  const Totals sum = a.value + b.value;
  const Totals error = SUM_ERROR(a.value, b.value, sum) + (a.extra + b.extra);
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
  if (KIND == SQUARES) state.value *= (Total)4;  // The values were halved.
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
