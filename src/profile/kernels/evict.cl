// Pulls memory through every core's caches. A driver's fill runs on one core, and may bypass them.
kernel void timer_evict(global uint16* lines) { lines[get_global_id(0)].s0 += 1; }
