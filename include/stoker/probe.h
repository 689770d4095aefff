// The kernel's side of the probe, for OpenCL C and CUDA C++. Stoker supplies this file to every
// build, so it needs no include path.
//
//   #include <stoker/probe.h>
//
//   kernel void scale(global float* x, STOKER_PROBE) {
//     STOKER_PROBE_BEGIN();
//     x[get_global_id(0)] *= 2;
//     STOKER_PROBE_END();
//   }
//
// Every work item should pass both marks, once. With a null pointer they record nothing.
//
// The memory holds the number of records that fit, and then for each hardware thread two stamps of
// three words: cycles, nanoseconds (or 0), and a place. The bits of a place are, from the lowest:
// thread 8, unit 16, subslice 8, dual subslice 8, slice 8, threads in a group 12, form 4.

#ifndef STOKER_PROBE_H
#define STOKER_PROBE_H

#ifdef __CUDACC__
#define STOKER_PROBE_WORD unsigned long long
#define STOKER_PROBE_MEMORY unsigned long long*
#define STOKER_PROBE_FUNCTION static __device__ __forceinline__
#define STOKER_PROBE_ITEM (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define STOKER_PROBE_ITEMS (blockDim.x * blockDim.y * blockDim.z)
#define STOKER_PROBE_GROUP \
  (blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z))
#else
#define STOKER_PROBE_WORD ulong
#define STOKER_PROBE_MEMORY __global ulong*
#define STOKER_PROBE_FUNCTION static inline __attribute__((always_inline))
#define STOKER_PROBE_ITEM \
  (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define STOKER_PROBE_ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define STOKER_PROBE_GROUP \
  (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))
#endif

#define STOKER_PROBE STOKER_PROBE_MEMORY stoker_probe
#define STOKER_PROBE_BEGIN() stoker_probe_mark(stoker_probe, 0)
#define STOKER_PROBE_END() stoker_probe_mark(stoker_probe, 1)

// Each form says which hardware thread of how many in its group an item is on, which items stamp
// the start and the end, and how to read a stamp. On a GPU every lane stamps the end, so the last
// to get there counts.
#if defined(__CUDACC__) || defined(STOKER_CUDA) || defined(__NV_CL_C_VERSION)

#define STOKER_PROBE_FORM 2
#define STOKER_PROBE_THREAD (STOKER_PROBE_ITEM / 32)
#define STOKER_PROBE_THREADS ((STOKER_PROBE_ITEMS + 31) / 32)
#define STOKER_PROBE_STAMPS(at_end) (at_end || STOKER_PROBE_ITEM % 32 == 0)
#define STOKER_PROBE_READ(cycles, nanoseconds, place)                          \
  unsigned int sm, warp;                                                       \
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles) : : "memory");          \
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds) : : "memory"); \
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));                              \
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));                          \
  place = warp | sm << 8

#elif defined(STOKER_INTEL_GPU)

ulong __attribute__((overloadable)) intel_get_cycle_counter(void);
uint __attribute__((overloadable)) intel_get_eu_thread_id(void);
uint __attribute__((overloadable)) intel_get_eu_id(void);
uint __attribute__((overloadable)) intel_get_subslice_id(void);
uint __attribute__((overloadable)) intel_get_dual_subslice_id(void);
uint __attribute__((overloadable)) intel_get_slice_id(void);

#define STOKER_PROBE_FORM 3
#define STOKER_PROBE_THREAD get_sub_group_id()
#define STOKER_PROBE_THREADS get_num_sub_groups()
#define STOKER_PROBE_STAMPS(at_end) (at_end || get_sub_group_local_id() == 0)
#define STOKER_PROBE_READ(cycles, nanoseconds, place)                                         \
  cycles = intel_get_cycle_counter();                                                         \
  place = intel_get_eu_thread_id() | intel_get_eu_id() << 8 | intel_get_subslice_id() << 24 | \
          (ulong)intel_get_dual_subslice_id() << 32 | (ulong)intel_get_slice_id() << 40

#else

// A core runs the items of a group one after another.
#define STOKER_PROBE_THREAD 0
#define STOKER_PROBE_THREADS 1
#define STOKER_PROBE_STAMPS(at_end) (STOKER_PROBE_ITEM == (at_end ? STOKER_PROBE_ITEMS - 1 : 0))

#ifdef __x86_64__
#define STOKER_PROBE_FORM 4
// Linux keeps the core's number in the low 12 bits of the instruction's third result.
#define STOKER_PROBE_READ(cycles, nanoseconds, place)                          \
  unsigned int low, high, core;                                                \
  __asm__ volatile("rdtscp" : "=a"(low), "=d"(high), "=c"(core) : : "memory"); \
  cycles = (ulong)high << 32 | low;                                            \
  place = (core & 0xfff) << 8
#else
// No counter. The stamp tells the host so.
#define STOKER_PROBE_FORM 1
#define STOKER_PROBE_READ(cycles, nanoseconds, place)
#endif

#endif

STOKER_PROBE_FUNCTION void stoker_probe_mark(STOKER_PROBE_MEMORY memory, int at_end) {
  if (!memory || !STOKER_PROBE_STAMPS(at_end)) return;
  const STOKER_PROBE_WORD threads = STOKER_PROBE_THREADS;
  const STOKER_PROBE_WORD record = STOKER_PROBE_GROUP * threads + STOKER_PROBE_THREAD;
  // The load is slow, so it comes before the first reading and after the second.
  if (!at_end && record >= memory[0]) return;
  STOKER_PROBE_WORD cycles = 0, nanoseconds = 0, place = 0;
  STOKER_PROBE_READ(cycles, nanoseconds, place);
  if (at_end && record >= memory[0]) return;
  STOKER_PROBE_MEMORY stamp = memory + 1 + 6 * record + 3 * at_end;
  stamp[0] = cycles;
  stamp[1] = nanoseconds;
  stamp[2] = place | threads << 48 | (STOKER_PROBE_WORD)STOKER_PROBE_FORM << 60;
}

#endif
