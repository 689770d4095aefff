// Vectors of WIDTH elements, where WIDTH may be 1.

#ifndef VECTOR_H
#define VECTOR_H

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#ifdef STOKER_CUDA
#pragma OPENCL EXTENSION stoker_early_launch : enable
#endif

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

// Helpers take arrays that stay in registers only once the call is gone.
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
// PoCL prints a count of warnings, such as of loops that it does not unroll, to standard error.
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
// For loops whose unrolling would cost more time to compile than it saves.
#define ROLLED _Pragma("unroll 1")
#define GROUP_SIZE(items) __attribute__((reqd_work_group_size(items, 1, 1)))
// For a kernel with groups of up to this size, which the launch then gives. To fit more groups,
// ptxas would otherwise save registers by waiting for each load soon after the next.
#ifdef STOKER_CUDA
#define MANY_LOADS(items) __attribute__((launch_bounds(items, (511 + (items)) / (items))))
#else
#define MANY_LOADS(items)
#endif

// OpenCL C that Clang compiles straight to a CPU's code, as in PoCL.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define NATIVE_CPU __clang_major__
#else
#define NATIVE_CPU 0
#endif

// LOAD and STORE need the alignment of an element, and the others that of a vector.
#if WIDTH == 1
#define VECTOR(T) T
#define LOAD(from) (*(from))
#define STORE(value, to) (*(to) = (value))
#define ANY_LANE(mask) (mask)
#elif NATIVE_CPU >= 14
// PoCL's vload, vstore and any take many vectors apart, lane by lane.
#define VECTOR(T) JOIN(T, WIDTH)
#define VECTOR_AT(pointer) __typeof__(JOIN(vload, WIDTH)(0, pointer))
#define LOAD(from)                                    \
  ({                                                  \
    VECTOR_AT(from) loaded_;                          \
    __builtin_memcpy(&loaded_, from, sizeof loaded_); \
    loaded_;                                          \
  })
#define STORE(value, to)                            \
  ({                                                \
    const VECTOR_AT(to) stored_ = value;            \
    __builtin_memcpy(to, &stored_, sizeof stored_); \
  })
#define ANY_LANE(mask) (__builtin_reduce_or(mask) < 0)
#else
#define VECTOR(T) JOIN(T, WIDTH)
#define LOAD(from) JOIN(vload, WIDTH)(0, from)
#define STORE(value, to) JOIN(vstore, WIDTH)(value, 0, to)
#define ANY_LANE(mask) any(mask)
#endif
#define LOAD_ALIGNED(T, from) (*(global const VECTOR(T)*)(from))
#define STORE_ALIGNED(T, value, to) (*(global VECTOR(T)*)(to) = (value))
#define SPLAT(T, value) ((VECTOR(T))(value))
#define CONVERT(T, value) JOIN(convert_, VECTOR(T))(value)

#ifndef EACH_LANE
#define EACH_LANE UNROLL
#endif

// Reads the first `count` lanes from elements `stride` apart, and gives the rest `filler`.
#define GATHER(T, value, from, stride, count, filler)                    \
  do {                                                                   \
    T lanes[WIDTH];                                                      \
    EACH_LANE for (int lane = 0; lane < WIDTH; ++lane) {                 \
      lanes[lane] = lane < (count) ? (from)[lane * (stride)] : (filler); \
    }                                                                    \
    value = LOAD(lanes);                                                 \
  } while (0)

#define SCATTER(T, value, to, stride, count)                   \
  do {                                                         \
    T lanes[WIDTH];                                            \
    STORE(value, lanes);                                       \
    EACH_LANE for (int lane = 0; lane < WIDTH; ++lane) {       \
      if (lane < (count)) (to)[lane * (stride)] = lanes[lane]; \
    }                                                          \
  } while (0)

// On a CPU, STREAM stores without first reading the line into the cache. A work item that has
// streamed calls END_STREAM, since such stores are not ordered with others.
#if defined(__clang__) && defined(__x86_64__)
#define STREAM(T, value, to) __builtin_nontemporal_store(value, (global VECTOR(T)*)(to))
#define END_STREAM() __builtin_ia32_sfence()
#else
#define STREAM STORE_ALIGNED
#define END_STREAM()
#endif

// AVX-512 makes a comparison's bytes by a masked load of a constant. While no lane is ever set, the
// constants' page stays unmapped, and each such load takes a hundred nanoseconds.
#if NATIVE_CPU
static constant int any_constant = 1;
#define MAP_CONSTANTS() (void)*(volatile constant int*)&any_constant
#else
#define MAP_CONSTANTS()
#endif

#if NATIVE_CPU
#define PREFETCH(from) __builtin_prefetch((const void*)(size_t)(from), 0, 2)
#else
#define PREFETCH(from)
#endif

#endif
