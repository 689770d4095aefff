// Keeps a queue busy for a time that grows with `steps`. No compiler can shorten the chain, and the
// state never becomes 0, so nothing is written.
kernel void timer_hold(global uint* never, uint steps) {
  uint state = 1;
  for (uint step = 0; step < steps; ++step) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  if (state == 0) *never = state;
}
