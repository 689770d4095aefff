// Messages between the blocks of a cluster. Unlike a cluster barrier, a message does not wait for
// its sender's stores to global memory.
#pragma once

#include "matmul/hopper/ptx.cuh"

namespace stoker::hopper {

// Lives in shared memory and is used once. Each warp gets a message from its twin in every block.
template <int warps, int largest_cluster>
class Mailbox {
 public:
  // By one thread, before a cluster barrier.
  __device__ void open() {
    barrier_init(shared_address(&barrier_), 1);
    barrier_arrive_expecting(shared_address(&barrier_), cluster_size() * warps * sizeof(uint2));
    publish_barriers();
  }

  // By every warp: sends its message to the first `receivers` blocks.
  __device__ void send(uint2 message, int receivers) {
    const int lane = threadIdx.x % 32;
    if (lane >= receivers) return;
    store_in_block(lane, shared_address(&messages_[threadIdx.x / 32][cluster_rank()]), message,
                   shared_address(&barrier_));
  }

  // Lane `i` gets the message of block `i`, or zeros if there is no such block.
  __device__ uint2 receive() const {
    const int lane = threadIdx.x % 32;
    barrier_wait(shared_address(&barrier_), 0);
    return lane < cluster_size() ? messages_[threadIdx.x / 32][lane] : uint2{};
  }

 private:
  uint2 messages_[warps][largest_cluster];
  unsigned long long barrier_;
};

}  // namespace stoker::hopper
