// The ring of slices in shared memory between a block's loader and its math warps.
//
// Two blocks of a pair walk their rings in step. Each loads half of every slice of B into both,
// so a slot is free only when the math warps of both blocks have released it.
#pragma once

#include "matmul/hopper/layout.hpp"
#include "matmul/hopper/ptx.cuh"

namespace stoker::hopper {

constexpr int math_warps = 8;

// One thread's position in the ring.
template <int slots, int blocks, int slot_bytes = slice_bytes, int readers = math_warps>
class RingOf {
 public:
  // `memory` is aligned to the 1024 bytes over which the swizzle repeats.
  __device__ explicit RingOf(unsigned memory) : memory_(memory) {}

  // By one thread, and before a barrier of all that use the ring.
  __device__ void initialise() const {
    for (int slot = 0; slot < slots; ++slot) {
      barrier_init(filled(slot), 1);
      barrier_init(freed(slot), blocks * readers);
    }
    publish_barriers();
  }

  __device__ unsigned address(int slot) const { return memory_ + slot * slot_bytes; }

  __device__ void load_own(const unsigned char* slice) {
    load([&](unsigned to, unsigned barrier) { bulk_copy(to, slice, slice_bytes, barrier); });
  }

  __device__ void load_shared(const unsigned char* slice) {
    load([&](unsigned to, unsigned barrier) {
      const int plane = cluster_rank() * plane_bytes;
      bulk_copy_to_pair(to + plane, slice + plane, plane_bytes, barrier);
    });
  }

  // `copy(to, barrier)` starts copies that fill the slot.
  template <typename Copy>
  __device__ void load(Copy copy) {
    const int slot = claim(slot_bytes);
    copy(address(slot), filled(slot));
  }

  // Hands the math warps an empty slot to work in.
  __device__ void lend() { claim(0); }

  // By the loader at the end: a block must not exit while the other can still signal it.
  __device__ void drain() {
    for (int i = 0; i < slots; ++i, advance()) barrier_wait(freed(slot_), lap_ ^ 1);
  }

  // Waits for the next slice and returns its slot.
  __device__ int take() {
    barrier_wait(filled(slot_), lap_);
    return advance();
  }

  // By every math warp, once it has finished reading the slot.
  __device__ void release(int slot) const {
    const int lane = threadIdx.x % 32;
    if (lane < blocks) barrier_arrive_in_block(lane, freed(slot));
  }

 private:
  __device__ unsigned filled(int slot) const { return address(slots) + slot * 16; }
  __device__ unsigned freed(int slot) const { return filled(slot) + 8; }

  __device__ int claim(int bytes) {
    barrier_wait(freed(slot_), lap_ ^ 1);  // Passes at once on the first lap.
    barrier_arrive_expecting(filled(slot_), bytes);
    return advance();
  }

  __device__ int advance() {
    const int slot = slot_;
    if (++slot_ == slots) {
      slot_ = 0;
      lap_ ^= 1;
    }
    return slot;
  }

  unsigned memory_;
  int slot_ = 0;
  unsigned lap_ = 0;
};

}  // namespace stoker::hopper
