// Merges the states that reduce.cl left for the segments of each result. A team takes a result.

#define WIDTH 1
#include "dtype.h"

#include "reduce/merging.h"

kernel GROUP_SIZE(GROUP) void reduce_combine(global const Lane* states, long results, long segments,
                                             global Output* out, long out_start, long elements,
                                             Total divisor, int root) {
  const Ending ending = {elements, divisor, root};
  local Lane board[GROUP];
  const long result = get_global_id(0) / TEAM;
  const int lane = get_local_id(0) % TEAM;
  State state = empty_state();
  for (long i = lane; result < results && i < segments; i += TEAM) {
    state = merge(state, state_of(states[result * segments + i]));
  }
  state = merge_team(state, board);
  if (result < results && lane == 0) {
    write_result(state, out + out_start + result, 1, 1, ending);
  }
}
