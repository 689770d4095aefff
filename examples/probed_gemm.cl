// C = A B for square matrices, a tile to a group, with the probe's marks around all of the work.

#include <stoker/probe.h>

#define TILE 16

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void probed_gemm(
    global const float* a, global const float* b, global float* c, ulong n, STOKER_PROBE) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  STOKER_PROBE_BEGIN();

  const uint x = get_local_id(0), y = get_local_id(1);
  const ulong column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (ulong first = 0; first < n; first += TILE) {
    a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
    b_tile[y][x] = first + y < n && column < n ? b[(first + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < TILE; ++k) sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;

  STOKER_PROBE_END();
}
