// Packs all of B, into C, for cpu_packed.cl, whose macros it takes.

#include "matmul/product.h"

#include "matmul/cpu_panels.h"

kernel GROUP_SIZE(1) void matmul_cpu_prepare(PRODUCT_PARAMETERS) {
  const long across = divide_up(p.n, PANELS * COLUMNS);
  const long k = get_global_id(0) / across * DEPTH;
  const long left = get_global_id(0) % across * (PANELS * COLUMNS);
  const int depth = min((long)DEPTH, p.k - k);
  pack_b(c + p.c.offset + prepared_panel(p, k, left, depth), b + element_at(p.b, 0, k, left), p.b,
         depth, min((long)(PANELS * COLUMNS), p.n - left));
}
