// Joins the summaries of a row whose segments are held by the CLUSTER groups of a CUDA cluster.

// A group may write to another's local memory only once that one has started.
INLINE void announce_start(void) { asm volatile("barrier.cluster.arrive.relaxed;"); }

// Every item calls it, and gets the row's. `board` has room for a summary from each group.
INLINE Summary join_cluster(Summary own, local real* board) {
  asm volatile("barrier.cluster.wait;" ::: "memory");
  if (get_local_id(0) < CLUSTER) {
    real* theirs;
    asm volatile("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(board), "r"((uint)get_local_id(0)));
    theirs[2 * (get_group_id(0) % CLUSTER)] = own.maximum;
    theirs[2 * (get_group_id(0) % CLUSTER) + 1] = own.sum;
  }
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
  Summary row = {LOWEST, 0};
  UNROLL for (int i = 0; i < CLUSTER; ++i) row.maximum = fmax(row.maximum, board[2 * i]);
  UNROLL for (int i = 0; i < CLUSTER; ++i) {
    row.sum += board[2 * i + 1] * exp(board[2 * i] - row.maximum);
  }
  return row;
}
