// For gelu. With CUDA's erfc, the epilogue of a shallow product takes longer than its sums.
#pragma once

namespace stoker::hopper {

// It hides CUDA's, and has under half the instructions. It does not correct the rounding of z * z,
// which costs about as much as the rounding of z that gelu already has.
__device__ inline float erfc(float z) {
  // A minimax fit of erfc(z) exp(z z) / t for z from 0 to 10.2, beyond which the result is 0.
  constexpr float terms[] = {-0.13174051f,  0.439412594f, -0.319968939f, 0.382963359f,
                             0.0596681908f, 0.198471949f, 0.184161469f,  0.187031776f};
  float t;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(t) : "f"(fmaf(0.33125f, fabsf(z), 1.0f)));
  float scaled = terms[0];
#pragma unroll
  for (int i = 1; i < 8; ++i) scaled = fmaf(scaled, t, terms[i]);
  const float tail = scaled * t * exp2f(-1.44269504f * (z * z));
  return z < 0 ? 2 - tail : tail;
}

}  // namespace stoker::hopper
