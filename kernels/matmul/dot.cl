// Matmul on a GPU for shapes that would leave most of a tile empty. A team computes one result.
//
// Macros: those of product.h and team.h.

#define WIDTH 1
#include "matmul/product.h"
#include "team.h"

// Terms whose loads are in flight at once.
#define TOGETHER 4
#define TERM(k)                                       \
  (from_operands(a[element_at(p.a, batch, row, k)]) * \
   from_operands(b[element_at(p.b, batch, k, column)]))

kernel GROUP_SIZE(GROUP) void matmul_dot(PRODUCT_PARAMETERS) {
  local real scratch[TEAM_SCRATCH];
  const long column = team_number() % p.n;
  const long row = team_number() / p.n % p.m;
  const long batch = team_number() / p.n / p.m;
  const long depth = batch < p.batch ? p.k : 0;

  real sum = 0;
  const long chain = chain_length(depth / TEAM) * TEAM;
  for (long k = team_lane(); k < depth;) {
    const long end = min(k + chain, depth);
    real part = 0;
    // Unrolled by hand, since clang prints a warning when asked to unroll a loop that calls
    // built-ins.
    for (; k + (TOGETHER - 1) * TEAM < end; k += TOGETHER * TEAM) {
      UNROLL for (int i = 0; i < TOGETHER; ++i) part += TERM(k + i * TEAM);
    }
    for (; k < end; k += TEAM) part += TERM(k);
    sum += part;
  }
  sum = team_sum(sum, scratch);
  if (batch < p.batch && team_lane() == 0)
    finish(sum, OUTPUT_AT(batch, row, column), 0, 0, false, 1);
}
