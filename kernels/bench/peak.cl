// Nothing but multiply-adds, in enough independent chains to hide their latency.
//
// Stored results use its time to tell a slower machine from a slower build, so a change to it needs
// a new name for its control in limits.cpp.

#include "vector.h"

kernel void peak(global REAL* out, REAL factor, REAL term, int turns) {
  VECTOR(REAL) chains[CHAINS];
  const VECTOR(REAL) start = LOAD(out + get_global_id(0) * WIDTH);
  UNROLL for (int i = 0; i < CHAINS; ++i) chains[i] = start + (REAL)i;
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    UNROLL for (int step = 0; step < STEPS; ++step) {
      UNROLL for (int i = 0; i < CHAINS; ++i) chains[i] = chains[i] * factor + term;
    }
  }
  UNROLL for (int i = 1; i < CHAINS; ++i) chains[0] += chains[i];
  STORE(chains[0], out + get_global_id(0) * WIDTH);
}
