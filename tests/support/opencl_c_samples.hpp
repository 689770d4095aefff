#pragma once

// Kernels that every back end must run alike. The conformance suite runs them, and the unit tests
// compile them for CUDA, which needs no GPU.

#include <string>

namespace samples {

// The kernel `checks` sets verdicts[line] for each CHECK. `one` is 1, which no compiler can know.
inline const std::string checks_header = R"cl(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef STOKER_CUDA
#define IS_OUR_PRELUDE 1
#else
#define IS_OUR_PRELUDE 0
#endif
#define CHECK(...) verdicts[__LINE__] = (__VA_ARGS__) ? 1 : 2
#define SAME(a, ...) CHECK(all((a) == (__VA_ARGS__)))
#define NEAR(a, b) CHECK(fabs((a) - (b)) <= 2e-6f * fabs(b))
#define CHECKS kernel void checks(global int* verdicts, int one)
#line 1
)cl";

inline const std::string language_checks = R"cl(
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define VECTOR(n) JOIN(float, n)
#define PARTS 1, 2, 3, 4
typedef int4 quad;
typedef local int* shared_ints;
typedef struct { char c; int i; } __attribute__((packed)) Packed;
typedef struct { int ww; float3 v; char c; } Mixed;
enum { THREE = 3 };
__constant int table[] = {10, 20, 30};
constant float4 corner = (float4)(1, 2, 3, 4);
constant int count = 2;
int pick(const __constant int* from, int index) { return from[index]; }
static inline void bump(__private int* restrict value) { ++*value; }
float4 twice(float4 v) { return (float4)(v.lo * 2, v.hi * 2); }
float step_by(float mix) { return mix + 1; }

CHECKS {
  local int cell, row[4];
  local int* alias = row;
  shared_ints other = &cell;
  alias[one] = 5, *other = 6;
  CHECK(row[1] == 5 && cell == 6);
  CHECK(pick(table, one) == 20 && corner.z == 3 && count == 2 && step_by(one) == 2);
  CHECK(sizeof(Packed) == 5 && sizeof(Mixed) == 48 && sizeof(float3) == 16 && sizeof(long) == 8);
  int class = one, new = 2, this = 3, template = 4, and = 5;
  bump(&class);
  CHECK(class + new + this + template + and == 16);
  CHECK((char)(200 * one) < 0 && (unsigned char)(200 * one) == 200 && CHAR_MIN == -128);

  int bits = one;
  bits <<= 34 * one;
  CHECK(bits == 4 && (one << 33 * one) == 2 && (-8 >> 33 * one) == -4 && (one << 2 * one) == 4);
  CHECK((1L << 33 * one) == 0x200000000L && (1UL << 65 * one) == 2 && ((uchar)one << 9 * one) == 512);
  SAME((uchar2)(1, 3) << (uchar2)(9 * one), (uchar2)(2, 6));
  SAME((int2)(-8, 8) >> 33 * one, (int2)(-4, 4));

  const float4 v = (VECTOR(4))(PARTS) * (float)one;
  CHECK(v.x == 1 && v.y == 2 && v.s2 == 3 && v.S3 == 4);
  SAME((quad)(one, 2, 3, THREE), (int4)((int2)(1, 2), (int2)(3)));
  SAME((float4)(float)one, (float4)(1.0f));
  SAME(twice(v), (float4){2, 4, 6, 8});
  SAME(v.wzyx, (float4)(4, 3, 2, 1));
  SAME(v.xxy, (float3)(1, 1, 2));
  const float16 wide = (float16)(v, v + 4, (float8)(v + 8, v + 12));
  CHECK(wide.sf == 16 && wide.sA == 11 && wide.hi.lo.hi.x == 11 && wide.odd.even.s1 == 6);
  SAME(wide.s0fA3, (float4)(1, 16, 11, 4));
  float4 w = 0;
  w.zx = v.xy, w.hi.y = 7, w.lo += 10, w.s1 -= 1;
  SAME(w, (float4)(12, 9, 1, 7));
  w.xy = w.yx;
  SAME(w, (float4)(9, 12, 1, 7));
  Mixed mixed = (Mixed){one, (float3)(1, 2, 3), 'a'};
  mixed.v.zy = (float2)(mixed.ww, 5);
  SAME(mixed.v, (float3)(1, 5, 1));

  SAME(v > 2.0f, (int4)(0, 0, -1, -1));
  CHECK((v == v).x == -1 && sizeof((short2)(1) < (short2)(2)) == 4 && (v.x == v.x) == 1);
  SAME(!(int2)(0, one), (int2)(-1, 0));
  SAME((int2)(0, one) || (int2)(0), (int2)(0, -1));
  SAME((int2)(2, one) && (int2)(4, 0), (int2)(-1, 0));
  SAME(12 / v - -v, (float4)(13, 8, 7, 7));
  int4 n = (int4)(7, 8, 9, 10) * one;
  SAME((n % 4 | 16) ^ (~n & 1), (int4)(19, 17, 17, 19));
  n++, n *= 2, n >>= one, --n, n.hi <<= one;
  SAME(n, (int4)(7, 8, 18, 20));
  SAME((uchar2)(200, 1) + (uchar2)(100 * one), (uchar2)(44, 101));
  SAME(shuffle(v, (uint2)(7, one)), (float2)(4, 2));
  SAME(shuffle2(v, -v, (uint2)(6, 8 * one)), (float2)(-3, 1));

  float floats[9] = {0, one, 2, 3, 4, 5, 6, 7, 8};
  SAME(vload4(1, floats + one), (float4)(5, 6, 7, 8));
  vstore3(v.xyz, one, floats);
  CHECK(floats[2] == 2 && floats[3] == 1 && floats[5] == 3 && floats[6] == 6);
  ushort halves[8] = {0};
  vstore_half4((float4)(1, -2, 65520, 0x1p-24f) * (float)one, 0, (half*)halves);
  vstore_half_rtz(65520.0f * one, 4, (half*)halves);
  vstore_half_rtp(1.0001f * one, 5, (half*)halves);
  SAME(vload4(0, halves), (ushort4)(0x3C00, 0xC000, 0x7C00, 1));
  CHECK(halves[4] == 0x7BFF && halves[5] == 0x3C01 && vload_half(one, (half*)halves) == -2);
  SAME(vload_half2(one, (half*)halves), (float2)(INFINITY, 0x1p-24f));

  CHECK(as_uint(1.0f * one) == 0x3F800000 && as_float(0x40000000 * one) == 2);
  SAME(as_uchar4(0x04030201 * one), (uchar4)(1, 2, 3, 4));
  const float4 halfway = (float4)(-2.5f, -0.5f, 1.5f, 2.5f) * (float)one;
  SAME(convert_int4(halfway), (int4)(-2, 0, 1, 2));
  SAME(convert_int4_rte(halfway), (int4)(-2, 0, 2, 2));
  SAME(convert_long4_rtn(halfway), (long4)(-3, -1, 1, 2));
  SAME(convert_short4_sat_rtp(halfway), (short4)(-2, 0, 2, 3));
  SAME(convert_uchar4_sat((float4)(-5, 300, 254.9f, 0) * (float)one), (uchar4)(0, 255, 254, 0));
  SAME(convert_char2_sat((int2)(-200, 200) * one), (char2)(-128, 127));
  CHECK(convert_int_sat(3e9f * one) == INT_MAX && convert_uint_sat(-one) == 0);
  CHECK(convert_long_sat(ULONG_MAX * one) == LONG_MAX && convert_uchar(257 * one) == 1);
  CHECK(convert_float_rtp(16777217 * one) == 16777218 && convert_float_rtz(UINT_MAX * one) < 0x1p32f);
#ifdef cl_khr_fp64
  CHECK(convert_float_rtn(-1.00000001 * one) < -1 && convert_double2(v.lo).y == 2);
  CHECK(((double2)(1, 2) < 1.5 * one).x == -1L && sqrt(2.0 * one) == M_SQRT2);
#endif
}
)cl";

inline const std::string function_checks = R"cl(
CHECKS {
  const float f = one;
  const uint u = one;
  // PoCL 3.1 is wrong where these two give more than INT_MAX, so that is tried on char.
  CHECK(abs(-5 * one) == 5U && abs_diff(-7, 3 * one) == 10U);
  CHECK(abs((char)(-128 * one)) == 128 && abs_diff((char)-128, (char)(127 * one)) == 255);
  CHECK(add_sat(INT_MAX, one) == INT_MAX && sub_sat(u, 2U) == 0 && add_sat(ULONG_MAX, (ulong)u) == ULONG_MAX);
  CHECK(sub_sat(LONG_MIN, (long)one) == LONG_MIN && mad_sat(65536 * one, -65536, 5) == INT_MIN);
  CHECK(hadd(INT_MAX, INT_MAX - one) == INT_MAX - 1 && rhadd(UINT_MAX, UINT_MAX - u) == UINT_MAX);
  CHECK(mul_hi(-one, 2) == -1 && mul_hi(ULONG_MAX, 4UL * u) == 3 && mad_hi(u << 31, 4U, 5U) == 7);
  CHECK(mul24(-3 * one, 4) == -12 && mad24(3U, 4 * u, 5U) == 17);
  CHECK(clz(u) == 31 && clz((uchar)u) == 7 && clz((long)one - 1) == 64 && clz((short)-one) == 0);
  CHECK(popcount(-one) == 32 && popcount((char)-one) == 8 && popcount(-1L * one) == 64);
  CHECK(rotate(0x80000001U, u) == 3 && rotate((uchar)0x81, (uchar)(9 * u)) == 3 && rotate(5U, u - 1) == 5);
  CHECK(upsample((char)-one, (uchar)2) == -254 && upsample(u, 2U) == 0x100000002UL);
  SAME(clamp((int4)(-5, 0, 5, 50) * one, 0, 10), (int4)(0, 0, 5, 10));
  SAME(max((uint2)(1, UINT_MAX), 2 * u), (uint2)(2, UINT_MAX));
  CHECK(min(-one, 2) == -1 && min(f, 0.5f) == 0.5f && fmax(NAN, f) == 1 && fmin(f, NAN) == 1);

  const float4 odd = (float4)(NAN, -INFINITY, 0x1p-130f, -1) * f;
  SAME(isnan(odd), (int4)(-1, 0, 0, 0));
  SAME(isinf(odd), (int4)(0, -1, 0, 0));
  SAME(isfinite(odd), (int4)(0, 0, -1, -1));
  SAME(isnormal(odd), (int4)(0, 0, 0, -1));
  SAME(signbit(odd.yzw), (int3)(-1, 0, -1));
  SAME(isless(odd, (float4)(0)), (int4)(0, -1, 0, -1));
  CHECK(isnan(odd.x) == 1 && isinf(odd.y) == 1 && signbit(-0.0f * f) == 1 && isnan(nan(u)) == 1);
  CHECK(isunordered(odd.x, f) == 1 && isnotequal(odd.x, odd.x) == 1 && isordered(f, f) == 1);
  CHECK(any((int2)(one, -1)) == 1 && any((int2)(one)) == 0 && all((int2)(one, -1)) == 0);
  SAME(select((int2)(1), (int2)(2), (uint2)(u, 0x80000000U)), (int2)(1, 2));
  CHECK(select(1.0f, 2.0f, one) == 2 && select(1, 2, one > 5) == 1);
  CHECK(bitselect(0xF0U, 0x0FU, 0x3C * u) == 0xCC && bitselect(f, -2.0f, -0.0f) == -1);

  CHECK(round(-2.5f * f) == -3 && rint(2.5f * f) == 2 && trunc(-2.7f * f) == -2);
  CHECK(floor(-2.5f * f) == -3 && ceil(2.1f * f) == 3 && copysign(f, -0.0f) == -1);
  CHECK(fmod(7 * f, -4.0f) == 3 && remainder(7 * f, 4.0f) == -1 && fdim(f, 3.0f) == 0);
  CHECK(maxmag(-3 * f, 2.0f) == -3 && minmag(-3 * f, 2.0f) == 2 && nextafter(f, 2.0f) == 1 + FLT_EPSILON);
  CHECK(ldexp(f, 5) == 32 && ilogb(9 * f) == 3 && logb(9 * f) == 3 && mad(2 * f, 3.0f, 4.0f) == 10);
  CHECK(fma(f + FLT_EPSILON, f - FLT_EPSILON, -1.0f) == -FLT_EPSILON * FLT_EPSILON);
  NEAR(pown(-2 * f, 3), -8.0f);
  NEAR(rootn(-27 * f, 3), -3.0f);
  CHECK(isnan(powr(-f, 2.0f)));
  float whole;
  int2 exponents;
  CHECK(fract(-1.25f * f, &whole) == 0.75f && whole == -2);
  CHECK(modf(-1.25f * f, &whole) == -0.25f && whole == -1);
  CHECK(all(frexp((float2)(8, 3) * f, &exponents) == (float2)(0.5f, 0.75f)) && exponents.y == 2);
  NEAR(sincos(f, &whole) / whole, 1.55740772f);
  CHECK(fabs(native_exp(f) - M_E_F) < 1e-3f && fabs(native_divide(f, 4.0f) - 0.25f) < 1e-3f);

  SAME(mix((float2)(0, 10), (float2)(4, 20), 0.25f * f), (float2)(1, 12.5f));
  SAME(step(f, (float2)(0.5f, 1)), (float2)(0, 1));
  SAME(smoothstep(0.0f, 2 * f, (float3)(-1, 1, 3)), (float3)(0, 0.5f, 1));
  SAME(sign((float4)(-3, 0, 2, NAN) * f), (float4)(-1, 0, 1, 0));
  NEAR(degrees(M_PI_F * f), 180.0f);
  NEAR(radians(90 * f), M_PI_2_F);
  CHECK(dot((float3)(1, 2, 3), (float3)(4, 5, 6) * f) == 32 && dot(2 * f, 3.0f) == 6);
  SAME(cross((float4)(1, 2, 3, 9), (float4)(4, 5, 6, 9) * f), (float4)(-3, 6, -3, 0));
  NEAR(length((float2)(3, 4) * f), 5.0f);
  NEAR(length((float2)(3e30f, 4e30f) * f), 5e30f);
  NEAR(distance((float3)(1, 1, 1), (float3)(3, 4, 7) * f), 7.0f);
  NEAR(normalize((float2)(3e-30f, 4e-30f) * f).y, 0.8f);
  // Intel's CPU runtime gets this wrong.
  CHECK(!IS_OUR_PRELUDE || all(normalize((float2)(f - 1)) == (float2)(0)));
}
)cl";

// Writes each function of each x, in the order of opencl_c_test.cpp's table.
inline const std::string math = R"cl(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
kernel void math(global const REAL* input, global REAL* output) {
  const REAL x = input[get_global_id(0)], y = 1.5f;
  const REAL results[] = {
      acos(x), acosh(x + y), asin(x), asinh(x), atan(x), atanh(x), atan2(x, y), cbrt(x), cos(x),
      cosh(x), erf(x), erfc(x), exp(x), exp2(x), exp10(x), expm1(x), hypot(x, y), log(x), log2(x),
      log10(x), log1p(x), pow(x, y), powr(x, y), rsqrt(x), sin(x), sinh(x), sqrt(x), tan(x),
      tanh(x), tgamma(x), sinpi(x), acospi(x)};
  for (int i = 0; i < sizeof(results) / sizeof(REAL); ++i) {
    output[i * get_global_size(0) + get_global_id(0)] = results[i];
  }
}
)cl";

inline const std::string groups = R"cl(
kernel void places(global ulong* output) {
  const size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  global ulong* mine = output + 12 * (row * get_global_size(0) + get_global_id(0));
  for (uint axis = 0; axis < 3; ++axis) {
    mine[axis] = get_local_id(axis);
    mine[3 + axis] = get_group_id(axis);
    mine[6 + axis] = get_local_size(axis) * 100 + get_num_groups(axis);
  }
  mine[9] = get_work_dim();
  mine[10] = get_global_offset(0);
  mine[11] = sizeof(get_global_id(0));
}

enum { SIDE = 8 };
void put(local int tile[SIDE][SIDE], int value) { tile[get_local_id(1)][get_local_id(0)] = value; }

__kernel __attribute__((reqd_work_group_size(SIDE, 2 * 4, 1)))
void transpose(__global int* data) {
  __local int tile[SIDE][SIDE];
  data += (get_group_id(0) * SIDE + get_local_id(1)) * SIDE + get_local_id(0);
  put(tile, *data);
  barrier(CLK_LOCAL_MEM_FENCE);
  *data = tile[get_local_id(0)][get_local_id(1)];
}

// Three kinds of local memory, which must not overlap.
kernel void reverse(global int4* data, local uchar* marks, int4 offset, __local int4 copy[]) {
  local int last;
  const int item = get_local_id(0);
  event_t copied = async_work_group_copy(copy, data + get_group_id(0) * get_local_size(0),
                                         get_local_size(0), 0);
  marks[item] = item;
  if (item == 0) last = get_local_size(0) - 1;
  wait_group_events(1, &copied);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  data[get_global_id(0)] = copy[marks[last - item]] + offset;
}

kernel void atomics(volatile global int* totals) {
  local uint in_group;
  const int item = get_global_id(0);
  if (get_local_id(0) == 0) in_group = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&in_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(totals, in_group);
  atomic_sub(totals + 1, item);
  atomic_dec(totals + 2);
  atomic_min(totals + 3, 5 - item);
  atomic_max(totals + 4, item - 5);
  atomic_max((volatile global uint*)totals + 5, (uint)(item - 5));
  atomic_or(totals + 6, 1 << item % 8);
  atomic_xor(totals + 7, item + 1);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_cmpxchg(totals + 8, 0, 7) == 0) atomic_inc(totals + 9);
  if (atomic_xchg((volatile global float*)totals + 10, 1.0f) == 0) atomic_inc(totals + 11);
}
)cl";

// CUDA C++ that NVIDIA's assembler gets wrong unless Stoker steps in. Plain C++ comes to the same
// PTX only in a larger kernel. p[1] becomes the greater of p[0] and p[1], and p[2] whether it is
// p[0].
inline const std::string compared_maximum = R"cu(
extern "C" __global__ void compared_maximum(short* p) {
  short greater, same;
  asm("{ .reg .pred q; max.s16 %0, %2, %3; setp.eq.s16 q, %0, %2; selp.b16 %1, 1, 0, q; }"
      : "=h"(greater), "=h"(same) : "h"(p[0]), "h"(p[1]));
  p[1] = greater;
  p[2] = same;
}
)cu";

}  // namespace samples
