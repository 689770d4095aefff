// Reductions over a team: TEAM consecutive items of a group of GROUP. Both are powers of two. Every
// item of the group must make the same calls, and each gets its own team's result.

#define TEAMS (GROUP / TEAM)
// The elements of local memory that a reduction needs.
#define TEAM_SCRATCH (2 * GROUP)

INLINE int team_lane(void) { return get_local_id(0) % TEAM; }
INLINE long team_number(void) { return get_group_id(0) * (long)TEAMS + get_local_id(0) / TEAM; }

#if TEAM == 1

INLINE real team_reduce(real value, bool sum, local real* scratch) { return value; }

#elif defined(STOKER_CUDA) && TEAM <= 32

INLINE real team_reduce(real value, bool sum, local real* scratch) {
  UNROLL for (int apart = TEAM / 2; apart > 0; apart /= 2) {
    value = sum_or_max(value, __shfl_xor_sync(~0u, value, apart), sum);
  }
  return value;
}

#else

// A few leaders each reduce a part of the team, and then every item reduces the leaders. On an
// H100 this is as fast as warp shuffles, for teams larger than a warp.
#define LEADERS (TEAM < 16 ? 1 : TEAM < 256 ? 4 : 16)

INLINE real team_reduce(real value, bool sum, local real* scratch) {
  const int lane = team_lane();
  local real* values = scratch + (get_local_id(0) - lane);
  local real* parts = values + GROUP;
  values[lane] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane < LEADERS) {
    UNROLL for (int i = LEADERS; i < TEAM; i += LEADERS) {
      value = sum_or_max(value, values[lane + i], sum);
    }
    parts[lane] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  value = parts[0];
  UNROLL for (int i = 1; i < LEADERS; ++i) value = sum_or_max(value, parts[i], sum);
  return value;
}

#endif

INLINE real team_sum(real value, local real* scratch) { return team_reduce(value, true, scratch); }
INLINE real team_max(real value, local real* scratch) { return team_reduce(value, false, scratch); }
