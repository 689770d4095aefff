// Matmul on a GPU for shapes that would leave most of a tile empty. A team computes one result.
//
// Macros: REAL, and those of team.h.

#define WIDTH 1
#include "matmul/product.h"
#include "team.h"

kernel GROUP_SIZE(GROUP) void matmul_dot(const Product p, global const real* a,
                                         global const real* b, global real* c) {
  local real scratch[TEAM_SCRATCH];
  const long column = team_number() % p.n;
  const long row = team_number() / p.n % p.m;
  const long batch = team_number() / p.n / p.m;
  const long depth = batch < p.batch ? p.k : 0;

  real sum = 0;
#pragma unroll 4
  for (long k = team_lane(); k < depth; k += TEAM) {
    sum += a[element_at(p.a, batch, row, k)] * b[element_at(p.b, batch, k, column)];
  }
  sum = team_sum(sum, scratch);
  if (batch < p.batch && team_lane() == 0) c[element_at(p.c, batch, row, column)] = sum;
}
