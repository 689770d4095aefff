// Every reduction. It evaluates an expression (program.h) and reduces the values as it goes.
//
// The lanes of a vector lie along the layout's last axis. Its axes are those that are kept and then
// those that are reduced, except that with ACROSS the last is a kept one, so each lane has its own
// result. A line runs along the innermost reduced axis. What one result reduces is cut into
// segments, each a range of lines and of positions in them. With several segments, it writes their
// states for combine.cl.
//
// Macros: those of merging.h, block.h and layout.h; VALUE, the type that values are converted to;
// ONE_BLOCK, for ACROSS on a GPU where each result is one short line, and the general loops would
// cost more than its loads; and DECIDES, for segments of bool, of which any can settle the result.
// That then starts as the identity, and segments that start after it has changed do nothing.

#include "program.h"

#include "access.h"
#include "reduce/merging.h"

// After the inputs come two arrays that hold nothing: the index of each element's result, and its
// position among what is reduced.
#define RESULT_INDICES INPUTS
#define POSITIONS (INPUTS + 1)
#define ARRAYS (INPUTS + 2)
#include "layout.h"

#include "reduce/block.h"

// It mirrors Division in reduce/plan.hpp.
typedef struct {
  long pieces;  // In all. A piece is a segment of one result, or with ACROSS of a strip of them.
  long share;   // The pieces that a team takes.
  long lines;   // Of one result.
  long segment_lines;
  long segment_length;
  long line_segments;  // In one line.
  long segments;       // Of one result.
  long columns;        // The neighbouring results that combine.cl makes one.
} Division;

typedef struct {
  long first_row;
  long end_row;
  long number;   // Among its result's.
  long in_line;  // The same, among its line's.
} Segment;

INLINE Segment find_segment(const Division* d, long number) {
  Segment segment = {number * d->lines, (number + 1) * d->lines, 0, 0};
  if (d->segments == 1) return segment;
  const long result = number / d->segments;
  segment.number = number - result * d->segments;
  segment.in_line = segment.number % d->line_segments;
  segment.first_row = result * d->lines + segment.number / d->line_segments * d->segment_lines;
  segment.end_row = min(segment.first_row + d->segment_lines, (result + 1) * d->lines);
  return segment;
}

#define WRITE(state, index, step, count)                                                     \
  if (d.segments == 1 && d.columns == 1) {                                                   \
    write_result(state, out + out_start + (index), step, count, ending);                     \
  } else {                                                                                   \
    UNROLL for (int i_ = 0; i_ < WIDTH; ++i_) {                                              \
      if (i_ < (count))                                                                      \
        partial[((index) + i_ * (step)) * d.segments + segment.number] = lane_of(state, i_); \
    }                                                                                        \
  }

// What MOMENTS measures from: the mean of the first few values. Float64 has the bits to spare for
// what then cancels.
INLINE Totals find_centre(const Layout* layout, const Division* d, Segment segment, long column,
                          int count INPUT_PARAMETERS) {
  Totals centre = SPLAT(COMPUTED(TOTAL), 0);
#if KIND == MOMENTS
  const long length = layout->shape[RANK - 1 - ACROSS];
  const long row = d->segments == 1 ? segment.first_row : segment.first_row / d->lines * d->lines;
  long start[ARRAYS];
  locate_row(start, layout, ACROSS ? row * length : row);
  const int steps = min(min(length, 16L), d->lines * length / 4096 + 1);
  centre = reduce_block(layout, start, column, count, 0, 1, steps, centre INPUT_ARGUMENTS).extra;
  if (steps > 1) centre /= (Total)steps;
#endif
  return ACROSS ? centre : SPLAT(COMPUTED(TOTAL), FIRST_LANE(centre));
}

kernel MANY_LOADS(GROUP) void reduce(const Layout layout, const Division d, global Output* out,
                                     long out_start, global Lane* partial, Total divisor,
                                     int root INPUT_PARAMETERS) {
  MAP_CONSTANTS();
  const long length = layout.shape[RANK - 1 - ACROSS];
  const Ending ending = {d.lines * length, divisor, root};
  const long share = GROUP > 1 ? 1 : d.share;
  long start[ARRAYS];

#if ONE_BLOCK
  const long side = layout.shape[RANK - 1];
  const ulong vectors = (ulong)(side + WIDTH - 1) / WIDTH;
  const ulong piece = get_global_id(0);
  if (piece >= (ulong)d.pieces) return;
  const long row = RANK == 2 ? 0 : piece / vectors;
  const long column = (piece - row * vectors) * WIDTH;
  const int count = WIDTH == 1 ? 1 : min(side - column, (long)WIDTH);
  const Segment whole = {row, row + 1, 0, 0};
  const Totals centre = find_centre(&layout, &d, whole, column, count INPUT_ARGUMENTS);
  locate_row(start, &layout, row * length);
#define LINE_OF(lanes) \
  reduce_block(&layout, start, column, lanes, 0, 1, length, centre INPUT_ARGUMENTS)
  const State state = count == WIDTH ? LINE_OF(WIDTH) : LINE_OF(count);
  const long step = layout.strides[RESULT_INDICES][RANK - 1];
  write_result(merge(empty_state(), state), out + out_start + start[RESULT_INDICES] + column * step,
               step, count, ending);

#elif ACROSS
  const long side = layout.shape[RANK - 1];
  const long strips = (side + STRIP * WIDTH - 1) / (STRIP * WIDTH);
  const long result_step = layout.strides[RESULT_INDICES][RANK - 1];
  local Lane board[TEAM > 1 ? WIDTH * GROUP / 2 : 1];
  // On a GPU the segments of a line interleave, so that neighbouring items read nearby elements. So
  // do the items of a team, whose neighbours have other results.
  const long apart = GROUP > 1 ? d.line_segments * TEAM : 1;
  const int member = get_local_id(0) / (GROUP / TEAM);
  const long team = get_group_id(0) * (GROUP / TEAM) + get_local_id(0) % (GROUP / TEAM);
  for (long turn = 0; turn < share; ++turn) {
    // A team with no piece must still meet the barriers.
    const bool works = team * share + turn < d.pieces;
    if (TEAM == 1 && !works) break;
    const long piece = works ? team * share + turn : 0;
    const Segment segment = find_segment(&d, piece / strips);
    const long left = piece % strips * (STRIP * WIDTH);
    const int vectors = STRIP == 1 ? 1 : min((side - left + WIDTH - 1) / WIDTH, (long)STRIP);
    const long begin = segment.in_line * (GROUP > 1 ? TEAM : d.segment_length) + member;
    const long end = GROUP > 1 ? length : min(begin + d.segment_length, length);
    State states[STRIP];
    Totals own_centres[STRIP];
    for (int i = 0; i < vectors; ++i) {
      const long column = left + i * WIDTH;
      const int count = min(side - column, (long)WIDTH);
      states[i] = empty_state();
      own_centres[i] = find_centre(&layout, &d, segment, column, count INPUT_ARGUMENTS);
    }

    for (long row = segment.first_row; works && row < segment.end_row; ++row) {
      locate_row(start, &layout, row * length);
      for (long first = begin; first < end; first += BLOCK * apart) {
        const int steps = end - first >= BLOCK * apart ? BLOCK : (end - first + apart - 1) / apart;
        for (int i = 0; i < vectors; ++i) {
          const long column = left + i * WIDTH;
          const int count = min(side - column, (long)WIDTH);
          const Totals centre = own_centres[i];
#define BLOCK_OF(lanes) \
  reduce_block(&layout, start, column, lanes, first, apart, steps, centre INPUT_ARGUMENTS)
          states[i] = merge(states[i], count == WIDTH ? BLOCK_OF(WIDTH) : BLOCK_OF(count));
        }
      }
    }
#if TEAM > 1
    states[0] = merge_team_across(states[0], board);
#endif
    for (int i = 0; works && member == 0 && i < vectors; ++i) {
      const long column = left + i * WIDTH;
      const int count = min(side - column, (long)WIDTH);
      WRITE(states[i], start[RESULT_INDICES] + column * result_step, result_step, count)
    }
  }

#else
  local Lane board[GROUP];
  const int lane = get_local_id(0) % TEAM;
  const long apart = TEAM * WIDTH;
  for (long turn = 0; turn < share; ++turn) {
    const long piece = get_global_id(0) / TEAM * share + turn;
    // A team with no piece must still meet the barriers.
    bool works = piece < d.pieces;
    if (TEAM == 1 && !works) break;
    const Segment segment = find_segment(&d, works ? piece : 0);
    const long begin = segment.in_line * d.segment_length;
    const long end = min(begin + d.segment_length, length);
    const long whole_end = end - (end - begin) % WIDTH;
    locate_row(start, &layout, segment.first_row);
    const long result = start[RESULT_INDICES];
    const Totals centre = find_centre(&layout, &d, segment, 0, 1 INPUT_ARGUMENTS);
#if DECIDES
    volatile global Output* verdict = out + out_start + result;
    works = works && *verdict == IDENTITY;
#endif

    State state = empty_state();
    for (long row = segment.first_row; works && row < segment.end_row; ++row) {
      locate_row(start, &layout, row);
#define MERGE_BLOCK(lanes, first, steps) \
  state = merge(                         \
      state, reduce_block(&layout, start, 0, lanes, first, apart, steps, centre INPUT_ARGUMENTS))
      for (long first = begin + lane * WIDTH; first < whole_end; first += BLOCK * apart) {
        MERGE_BLOCK(WIDTH, first, min((whole_end - first + apart - 1) / apart, (long)BLOCK));
      }
      if (WIDTH > 1 && lane == 0 && whole_end < end) MERGE_BLOCK(end - whole_end, whole_end, 1);
    }
    state = merge_lanes(state);
#if DECIDES
    if (FIRST_LANE(state.value) != IDENTITY) *verdict = !IDENTITY;
#else
    state = merge_team(state, board);
    if (works && lane == 0) {
      WRITE(state, result, 1, 1)
    }
#endif
  }
#endif
}
