// Loading, storing and converting every DType, for any device.
//
// A type is the number that type_code() gives. Memory holds STORED(type), and kernels work on
// COMPUTED(type): bool is a uchar of 0 or 1, and the 16-bit floats are stored as bits and computed
// in float. These take WIDTH lanes, or one with _ONE after the name, and may use `value` twice:
//
//   DECODE(type, value)    from STORED to COMPUTED
//   ENCODE(type, value)    back again, rounding to nearest
//   ROUND(type, value)     both, which is what an operation on a 16-bit float does to its result
//   CAST(from, to, value)  astype, between COMPUTED types
//   TO_BOOL(mask)          0 or 1 from what a comparison gives

#ifndef DTYPE_H
#define DTYPE_H

#include "vector.h"

#define BOOL 0
#define INT8 1
#define INT16 2
#define INT32 3
#define INT64 4
#define UINT8 5
#define UINT16 6
#define UINT32 7
#define UINT64 8
#define FLOAT16 9
#define BFLOAT16 10
#define FLOAT32 11
#define FLOAT64 12

#define IS_SIGNED(type) ((type) >= INT8 && (type) <= INT64)
#define IS_FLOAT(type) ((type) >= FLOAT16)
#define IS_HALF(type) ((type) == FLOAT16 || (type) == BFLOAT16)

// STORED, COMPUTED, the signed integer as wide as that, how it is coded, and its kind.
#define DTYPE_0(X) X(uchar, uchar, char, BOOL, WHOLE)
#define DTYPE_1(X) X(char, char, char, PLAIN, WHOLE)
#define DTYPE_2(X) X(short, short, short, PLAIN, WHOLE)
#define DTYPE_3(X) X(int, int, int, PLAIN, WHOLE)
#define DTYPE_4(X) X(long, long, long, PLAIN, WHOLE)
#define DTYPE_5(X) X(uchar, uchar, char, PLAIN, WHOLE)
#define DTYPE_6(X) X(ushort, ushort, short, PLAIN, WHOLE)
#define DTYPE_7(X) X(uint, uint, int, PLAIN, WHOLE)
#define DTYPE_8(X) X(ulong, ulong, long, PLAIN, WHOLE)
#define DTYPE_9(X) X(ushort, float, int, FLOAT16, FLOAT)
#define DTYPE_10(X) X(ushort, float, int, BFLOAT16, FLOAT)
#define DTYPE_11(X) X(float, float, int, PLAIN, FLOAT)
#define DTYPE_12(X) X(double, double, long, PLAIN, DOUBLE)

#define STORED_COLUMN(stored, computed, whole, coding, kind) stored
#define COMPUTED_COLUMN(stored, computed, whole, coding, kind) computed
#define SIGNED_COLUMN(stored, computed, whole, coding, kind) whole
#define UNSIGNED_COLUMN(stored, computed, whole, coding, kind) u##whole
#define DECODE_COLUMN(stored, computed, whole, coding, kind) DECODE_##coding
#define ENCODE_COLUMN(stored, computed, whole, coding, kind) ENCODE_##coding
#define ENCODABLE_COLUMN(stored, computed, whole, coding, kind) ENCODABLE_##coding
#define KIND_COLUMN(stored, computed, whole, coding, kind) BY_KIND_##kind

#define STORED(type) JOIN(DTYPE_, type)(STORED_COLUMN)
#define COMPUTED(type) JOIN(DTYPE_, type)(COMPUTED_COLUMN)
#define SIGNED(type) JOIN(DTYPE_, type)(SIGNED_COLUMN)
#define UNSIGNED(type) JOIN(DTYPE_, type)(UNSIGNED_COLUMN)
#define VALUES(type) VECTOR(COMPUTED(type))

#define DECODE(type, value) DECODE_LANES(WIDTH, type, value)
#define ENCODE(type, value) ENCODE_LANES(WIDTH, type, value)
#define ROUND(type, value) DECODE(type, ENCODE(type, value))
#define CAST(from, to, value) CAST_LANES(WIDTH, from, to, value)
// ENCODE of CAST, with no rounding done twice.
#define ENCODE_AS(from, to, value) \
  ENCODE(to, JOIN(DTYPE_, to)(ENCODABLE_COLUMN)(WIDTH, from, to, value))
#define TO_BOOL(mask) BOOL_LANES(WIDTH, mask)
#define DECODE_ONE(type, value) DECODE_LANES(1, type, value)
#define ENCODE_ONE(type, value) ENCODE_LANES(1, type, value)
#define CAST_ONE(from, to, value) CAST_LANES(1, from, to, value)

#include "conversions.h"

#endif
