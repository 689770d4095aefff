// Softmax in which a team works along a row. A row that fits on chip is read once. A longer one is
// cut into segments, which are summarised and then read again to be normalised.
//
// Macros: those of layout.h and team.h; CPU; SPLIT, for the kernels that work on segments;
// CLUSTER, the groups that hold a row between them; and DENSE, if x and y both have a stride of 1
// along a row. For a CPU: KEPT, the elements of its local memory; and STREAMING, if nothing will
// read y soon.

#include "softmax/common.h"
#include "team.h"

// Up to `segment_length` elements of one row. A team past the end of the work has none.
typedef struct {
  global const stored* x;
  global stored* y;
  long x_step;
  long y_step;
  long length;
  int skew;  // It does not depend on addresses, so neither does the order of a sum.
} Segment;

typedef struct {
  real maximum;
  real sum;  // Of exp(x - maximum).
} Summary;

// Each defines summarise(), which with `whole_row` also writes the result, and normalise().
#if CPU
#include "softmax/in_cache.h"
#else
#include "softmax/in_registers.h"
#endif

INLINE Segment find_segment(const Layout* layout, global const stored* x, global stored* y,
                            long row, long first, long segment_length) {
  long start[ARRAYS];
  locate_row(start, layout, row);
  Segment segment;
  segment.x_step = DENSE ? 1 : layout->strides[0][RANK - 1];
  segment.y_step = DENSE ? 1 : layout->strides[1][RANK - 1];
  segment.x = x + start[0] + first * segment.x_step;
  segment.y = y + start[1] + first * segment.y_step;
  segment.length =
      row < layout->rows ? clamp(layout->shape[RANK - 1] - first, 0L, segment_length) : 0;
  segment.skew = (ulong)(start[1] - layout->offsets[1] + first) % SKEW;
  return segment;
}

#if CLUSTER > 1

kernel GROUP_SIZE(GROUP) void softmax_rows(const Layout layout, global const stored* x,
                                           global stored* y, long segment_length) {
  local real scratch[TEAM_SCRATCH + 2 * CLUSTER];
  announce_start();
  const long first = team_number() % CLUSTER * segment_length;
  summarise(find_segment(&layout, x, y, team_number() / CLUSTER, first, segment_length), true,
            scratch);
}

#elif !SPLIT

// On a CPU each team takes `share` rows, since starting a group costs as much as a short row.
kernel GROUP_SIZE(GROUP) void softmax_rows(const Layout layout, global const stored* x,
                                           global stored* y, long share) {
  local real scratch[CPU ? KEPT : TEAM_SCRATCH] __attribute__((aligned(64)));
  const long rows = CPU ? share : 1;
  for (long i = 0; i < rows; ++i) {
    const long row = team_number() * rows + i;
    summarise(find_segment(&layout, x, y, row, 0, layout.shape[RANK - 1]), true, scratch);
  }
  if (STREAMING) END_STREAM();
}

#else

INLINE Summary combine(global const real* summaries, long count, local real* scratch) {
  Summary all;
  all.maximum = LOWEST;
  for (long i = team_lane(); i < count; i += TEAM)
    all.maximum = fmax(all.maximum, summaries[2 * i]);
  all.maximum = team_max(all.maximum, scratch);
  real sum = 0;
  real excess = 0;
  for (long i = team_lane(); i < count; i += TEAM) {
    ADD_COMPENSATED(real, sum, excess, summaries[2 * i + 1] * exp(summaries[2 * i] - all.maximum));
  }
  all.sum = team_sum(sum, scratch);
  return all;
}

INLINE void publish(global real* summaries, Summary summary) {
  if (team_lane() != 0) return;
  summaries[2 * team_number()] = summary.maximum;
  summaries[2 * team_number() + 1] = summary.sum;
}

// One group for each segment.
kernel GROUP_SIZE(GROUP) void softmax_summarise(const Layout layout, global const stored* x,
                                                global real* summaries, long segments,
                                                long segment_length) {
  local real scratch[TEAM_SCRATCH];
  const long row = team_number() / segments;
  const long first = team_number() % segments * segment_length;
  // It writes nothing to y, so any pointer can stand in.
  const Segment segment =
      find_segment(&layout, x, (global stored*)summaries, row, first, segment_length);
  publish(summaries, summarise(segment, false, scratch));
}

// One team for each row, where rows have too many summaries for every segment to combine them.
kernel GROUP_SIZE(GROUP) void softmax_combine(global const real* summaries, global real* combined,
                                              long rows, long segments) {
  local real scratch[TEAM_SCRATCH];
  const long row = min(team_number(), rows - 1);
  const Summary summary = combine(summaries + 2 * row * segments, segments, scratch);
  if (team_number() < rows) publish(combined, summary);
}

// One group for each segment. It starts from the last, which may still be in the cache.
kernel GROUP_SIZE(GROUP) void softmax_normalise(const Layout layout, global const stored* x,
                                                global stored* y, global const real* summaries,
                                                long summaries_per_row, long segments,
                                                long segment_length) {
  local real scratch[TEAM_SCRATCH];
  const long number = layout.rows * segments - 1 - team_number();
  const long row = number / segments;
  const Summary summary =
      combine(summaries + 2 * row * summaries_per_row, summaries_per_row, scratch);
  normalise(find_segment(&layout, x, y, row, number % segments * segment_length, segment_length),
            summary);
}

#endif
