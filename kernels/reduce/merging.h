// Merges the states of a vector's lanes, and of a team's items.
//
// Macros: those of state.h; TEAM and GROUP.

#include "reduce/state.h"

INLINE Lane lane_of(State state, int number) {
  Lane lane;
#define TAKE_LANE(T, name)   \
  {                          \
    T all[WIDTH];            \
    STORE(state.name, all);  \
    lane.name = all[number]; \
  }
  EACH_MEMBER(TAKE_LANE)
  return lane;
}

// Leaves the merge of all lanes in the first.
INLINE State merge_lanes(State state) {
  UNROLL for (int round = 0; (2 << round) <= WIDTH; ++round) {
    const int apart = WIDTH / 2 >> round;
    State other;
#define SHIFT_LANES(T, name)                                                           \
  {                                                                                    \
    T all[WIDTH];                                                                      \
    STORE(state.name, all);                                                            \
    UNROLL for (int lane = 0; lane < WIDTH / 2; ++lane) all[lane] = all[lane + apart]; \
    other.name = LOAD(all);                                                            \
  }
    EACH_MEMBER(SHIFT_LANES)
    state = merge(state, other);
  }
  return state;
}

#ifdef STOKER_CUDA
INLINE State merge_in_warp(State state, int items) {
  UNROLL for (int apart = items / 2; apart > 0; apart /= 2) {
    Lane other;
#define SHUFFLE(T, name) other.name = __shfl_down_sync(~0u, FIRST_LANE(state.name), apart);
    EACH_MEMBER(SHUFFLE)
    state = merge(state, state_of(other));
  }
  return state;
}
#endif

// Gives a team's first item the merge of its items' first lanes. Every item of the group calls it,
// and `board` has a lane for each.
INLINE State merge_team(State state, local Lane* board) {
#if defined(STOKER_CUDA) && TEAM > 1
  state = merge_in_warp(state, TEAM < 32 ? TEAM : 32);
  if (TEAM <= 32) return state;
  const int item = get_local_id(0);
  if (item % 32 == 0) board[item / 32] = lane_of(state, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  // A team of more than a warp is the whole group.
  if (item < 32) state = merge_in_warp(state_of(board[item % (GROUP / 32)]), GROUP / 32);
#elif TEAM > 1
  const int item = get_local_id(0);
  const int lane = item % TEAM;
  // Two rounds: a few leaders each take a part of the team, and the first then takes the leaders.
  UNROLL for (int round = 0; round < 2; ++round) {
    const int leaders = TEAM < 256 ? 4 : 16;
    const int takers = round == 0 ? leaders : 1;
    const int givers = round == 0 ? TEAM : leaders;
    if (round == 0 || lane < leaders) board[item] = lane_of(state, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (int i = takers; lane < takers && i < givers; i += takers) {
      state = merge(state, state_of(board[item + i]));
    }
  }
#endif
  return state;
}

// The same for each lane by itself, where a team's items are GROUP / TEAM apart. `board` has WIDTH
// lanes for half of the group.
INLINE State merge_team_across(State state, local Lane* board) {
  const int item = get_local_id(0);
  ROLLED for (int takers = GROUP / 2; takers >= GROUP / TEAM; takers /= 2) {
    if (item >= takers && item < 2 * takers) {
      UNROLL for (int i = 0; i < WIDTH; ++i) board[i * GROUP / 2 + item - takers] =
          lane_of(state, i);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    State other;
#define GATHER_LANES(T, name)                                                         \
  {                                                                                   \
    T all[WIDTH];                                                                     \
    UNROLL for (int i = 0; i < WIDTH; ++i) all[i] = board[i * GROUP / 2 + item].name; \
    other.name = LOAD(all);                                                           \
  }
    if (item < takers) {
      EACH_MEMBER(GATHER_LANES)
      state = merge(state, other);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return state;
}
