// Work items, groups and their local memory.

__forceinline__ size_t on_axis(uint axis, uint x, uint y, uint z, uint beyond) {
  return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
}

#define STOKER_AXES(name, variable, beyond)                           \
  __forceinline__ size_t name(uint axis) {                            \
    return on_axis(axis, variable.x, variable.y, variable.z, beyond); \
  }
STOKER_AXES(get_local_id, threadIdx, 0);
STOKER_AXES(get_local_size, blockDim, 1);
STOKER_AXES(get_group_id, blockIdx, 0);
STOKER_AXES(get_num_groups, gridDim, 1);
#undef STOKER_AXES

__forceinline__ size_t get_global_id(uint axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
__forceinline__ size_t get_global_size(uint axis) {
  return get_num_groups(axis) * get_local_size(axis);
}
__forceinline__ size_t get_global_offset(uint) { return 0; }
// As in Extent::rank, trailing axes of size 1 do not count.
__forceinline__ uint get_work_dim() {
  return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1;
}

using cl_mem_fence_flags = uint;

__forceinline__ void barrier(cl_mem_fence_flags) { __syncthreads(); }
__forceinline__ void mem_fence(cl_mem_fence_flags flags) {
  constexpr cl_mem_fence_flags global_memory = 2;
  flags& global_memory ? __threadfence() : __threadfence_block();
}
__forceinline__ void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
__forceinline__ void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

// The arguments of reqd_work_group_size.
template <int X, int Y, int Z>
struct Block {
  static_assert(X > 0 && Y > 0 && Z > 0 && 1L * X * Y * Z <= 1024,
                "a group on CUDA has from 1 to 1024 work items");
  enum { volume = X * Y * Z };
};

template <class Pointer>
Pointer only_parameter(void (*)(Pointer));

// `Function` takes the pointer as it was declared, so an array has become a pointer.
template <class Function>
__forceinline__ auto local_pointer(uint offset) {
  extern __shared__ __align__(128) char dynamic_shared_memory[];
  using Pointer = decltype(only_parameter(static_cast<Function*>(nullptr)));
  return reinterpret_cast<Pointer>(dynamic_shared_memory + offset);
}

// The group shares out a copy at once, so waiting for it is a barrier.
using event_t = int;

template <class T>
__forceinline__ event_t async_work_group_copy(T* to, const T* from, size_t count, event_t event) {
  const uint item = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (size_t i = item; i < count; i += blockDim.x * blockDim.y * blockDim.z) to[i] = from[i];
  return event;
}
__forceinline__ void wait_group_events(int, const event_t*) { __syncthreads(); }

__forceinline__ void prefetch(const void*, size_t) {}
