kernel void sum(global const float* x, global float* sums, local float* parts) {
  parts[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  for (size_t item = 0; item < get_local_size(0); ++item) sums[get_group_id(0)] += parts[item];
}
