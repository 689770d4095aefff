// Hopper instructions that have no intrinsic without the toolkit's headers.
// Shared memory is named by its 32-bit address throughout.
#pragma once

namespace stoker::hopper {

using Index = long long;

template <typename T>
__device__ inline T ceil_div(T count, int size) {
  return (count + size - 1) / size;
}

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Dependent launch. Both do nothing in a kernel launched the ordinary way.

__device__ inline void allow_next_kernel() { asm volatile("griddepcontrol.launch_dependents;"); }

__device__ inline void await_previous_kernel() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}

// Clusters.

__device__ inline int cluster_rank() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

__device__ inline int cluster_size() {
  int size;
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
  return size;
}

// The two halves of a barrier for all threads of the cluster. It orders only publish_barriers().
__device__ inline void cluster_arrive() {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

__device__ inline void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

// The same place in the shared memory of another block of the cluster.
__device__ inline unsigned in_block(int rank, unsigned address) {
  unsigned mapped;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(address), "r"(rank));
  return mapped;
}

// Barriers in shared memory.

__device__ inline void barrier_init(unsigned barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

__device__ inline void barrier_wait(unsigned barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred done;\n"
      "retry: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra retry; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

__device__ inline void barrier_arrive_expecting(unsigned barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

__device__ inline void barrier_arrive_in_block(int rank, unsigned barrier) {
  asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(in_block(rank, barrier))
               : "memory");
}

// Stores into another block, and counts the eight bytes on its barrier.
__device__ inline void store_in_block(int rank, unsigned to, uint2 value, unsigned barrier) {
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0  // It has no st.async.
#define STOKER_STORE                                                 \
  "st.shared::cluster.v2.b32 [%0], {%1, %2}; fence.acq_rel.cluster;" \
  "mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%3], 8;"
#else
#define STOKER_STORE \
  "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [%0], {%1, %2}, [%3];"
#endif
  asm volatile(STOKER_STORE ::"r"(in_block(rank, to)), "r"(value.x), "r"(value.y),
               "r"(in_block(rank, barrier))
               : "memory");
#undef STOKER_STORE
}

// Named barriers.

template <int threads>
__device__ inline void named_wait(int name) {
  asm volatile("bar.sync %0, %1;" ::"r"(name), "n"(threads) : "memory");
}

template <int threads>
__device__ inline void named_arrive(int name) {
  asm volatile("bar.arrive %0, %1;" ::"r"(name), "n"(threads) : "memory");
}

// Copies from global to shared memory.

__device__ inline void bulk_copy(unsigned to, const void* from, int bytes, unsigned barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "r"(bytes), "r"(barrier)
      : "memory");
}

// Writes to the same place, and signals the same barrier, in blocks 0 and 1 of the cluster.
__device__ inline void bulk_copy_to_pair(unsigned to, const void* from, int bytes,
                                         unsigned barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1], %2, [%3], %4;" ::"r"(to),
      "l"(from), "r"(bytes), "r"(barrier), "h"(static_cast<unsigned short>(0b11))
      : "memory");
}

// A CUtensorMap.
struct alignas(64) TensorMap {
  unsigned long long words[16];
};

// Copies the box that starts at (inner, outer). What lies outside the tensor becomes zero.
__device__ inline void copy_box(unsigned to, const TensorMap& map, int inner, int outer,
                                unsigned barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
      "l"(&map), "r"(inner), "r"(outer), "r"(barrier)
      : "memory");
}

// Orders this thread's use of shared memory before later bulk copies into it.
__device__ inline void fence_before_bulk_copies() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Writes zero, and reads nothing, unless `present`.
__device__ inline void copy_float(unsigned to, const float* from, bool present) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from),
               "r"(present ? 4 : 0)
               : "memory");
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int groups_left>
__device__ inline void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(groups_left) : "memory");
}

// Numbers as memory holds them, to and from float.

struct Float16 {
  __device__ Float16(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  __device__ operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
  unsigned short bits;
};

struct BFloat16 {
  __device__ BFloat16(float value) { asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  __device__ operator float() const { return __uint_as_float(unsigned{bits} << 16); }
  unsigned short bits;
};

// Pairs of float16.

__device__ inline unsigned round_to_halves(float2 values) {
  unsigned halves;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(values.y), "f"(values.x));
  return halves;
}

__device__ inline float2 subtract_halves(float2 values, unsigned halves) {
  float x, y;
  asm("{ .reg .b16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
      : "=f"(x), "=f"(y)
      : "r"(halves));
  return {values.x - x, values.y - y};
}

}  // namespace stoker::hopper
