// How dtype.h converts. `n` is the number of lanes, which is 1 or WIDTH.

#define SUFFIX_1
#define SUFFIX_2 2
#define SUFFIX_4 4
#define SUFFIX_8 8
#define SUFFIX_16 16
#define WITH_LANES(n, name) JOIN(name, JOIN(SUFFIX_, n))
#define CONVERT_LANES(n, T, value) JOIN(convert_, WITH_LANES(n, T))(value)
#define SATURATE_LANES(n, T, value) JOIN(JOIN(convert_, WITH_LANES(n, T)), _sat)(value)
#define AS_LANES(n, T, value) JOIN(as_, WITH_LANES(n, T))(value)
#define BOOL_LANES(n, mask) JOIN(mask_to_bool, n)(CONVERT_LANES(n, uchar, mask))

#define DECODE_LANES(n, type, value) JOIN(DTYPE_, type)(DECODE_COLUMN)(n, value)
#define DECODE_PLAIN(n, value) (value)
#define DECODE_BOOL(n, value) min((WITH_LANES(n, uchar))(value), (WITH_LANES(n, uchar))(1))
#define DECODE_FLOAT16(n, value) JOIN(decode_half, n)(value)
#define DECODE_BFLOAT16(n, value) AS_LANES(n, float, CONVERT_LANES(n, uint, value) << 16)

#define ENCODE_LANES(n, type, value) JOIN(DTYPE_, type)(ENCODE_COLUMN)(n, value)
#define ENCODE_PLAIN(n, value) (value)
#define ENCODE_BOOL(n, value) (value)
#define ENCODE_FLOAT16(n, value) JOIN(encode_half, n)(value)
#define ENCODE_BFLOAT16(n, value) JOIN(encode_bfloat, n)(value)

#define BY_KIND(type) JOIN(DTYPE_, type)(KIND_COLUMN)
#define BY_KIND_WHOLE(whole, single, twice) whole
#define BY_KIND_FLOAT(whole, single, twice) single
#define BY_KIND_DOUBLE(whole, single, twice) twice

// A float that is too large for a narrow integer wraps, as NumPy's does on common CPUs.
#define TO_WHOLE(n, from, T, Wide, value)                                                    \
  CONVERT_LANES(n, T,                                                                        \
                BY_KIND(from)(value, SATURATE_LANES(n, Wide, JOIN(float_or_zero, n)(value)), \
                              SATURATE_LANES(n, Wide, JOIN(double_or_zero, n)(value))))
#define TO_HALF(n, from, value) \
  BY_KIND(from)(CONVERT_LANES(n, float, value), value, JOIN(round_to_odd, n)(value))

#define ENCODABLE_PLAIN CAST_LANES
#define ENCODABLE_BOOL CAST_LANES
#define ENCODABLE_FLOAT16(n, from, to, value) TO_HALF(n, from, value)
#define ENCODABLE_BFLOAT16 ENCODABLE_FLOAT16

#define CAST_LANES(n, from, to, value) JOIN(CAST_TO_, to)(n, from, (value))
#define CAST_TO_0(n, from, value) BOOL_LANES(n, value != (COMPUTED(from))0)
#define CAST_TO_1(n, from, value) TO_WHOLE(n, from, char, int, value)
#define CAST_TO_2(n, from, value) TO_WHOLE(n, from, short, int, value)
#define CAST_TO_3(n, from, value) TO_WHOLE(n, from, int, int, value)
#define CAST_TO_4(n, from, value) TO_WHOLE(n, from, long, long, value)
#define CAST_TO_5(n, from, value) TO_WHOLE(n, from, uchar, int, value)
#define CAST_TO_6(n, from, value) TO_WHOLE(n, from, ushort, int, value)
#define CAST_TO_7(n, from, value) TO_WHOLE(n, from, uint, long, value)
#define CAST_TO_8(n, from, value) \
  (TO_WHOLE(n, from, ulong, ulong, value) BELOW_ZERO(n, from, value))
#define CAST_TO_9(n, from, value) DECODE_FLOAT16(n, ENCODE_FLOAT16(n, TO_HALF(n, from, value)))
#define CAST_TO_10(n, from, value) DECODE_BFLOAT16(n, ENCODE_BFLOAT16(n, TO_HALF(n, from, value)))
#define CAST_TO_11(n, from, value) CONVERT_LANES(n, float, value)
#define CAST_TO_12(n, from, value) CONVERT_LANES(n, double, value)
#define NEGATIVE_PART(n, from, value) \
  +CONVERT_LANES(n, ulong, SATURATE_LANES(n, long, fmin(value, (COMPUTED(from))0)))
#define BELOW_ZERO(n, from, value) \
  BY_KIND(from)(, NEGATIVE_PART(n, from, value), NEGATIVE_PART(n, from, value))

// vload_half and vstore_half need no cl_khr_fp16. NVIDIA's drop the sign of NaN, so it is put back.
#define DEFINE_HALVES(n, Halves, Words, Floats)                                     \
  INLINE Floats JOIN(decode_half, n)(Halves bits) {                                 \
    const Floats x = WITH_LANES(n, vload_half)(0, (const half*)&bits);              \
    const Words sign = (CONVERT_LANES(n, uint, bits) << 16) & 0x80000000u;          \
    return AS_LANES(n, float, AS_LANES(n, uint, x) | sign);                         \
  }                                                                                 \
  INLINE Halves JOIN(encode_half, n)(Floats x) {                                    \
    Halves bits;                                                                    \
    WITH_LANES(n, vstore_half)(x, 0, (half*)&bits);                                 \
    return bits | CONVERT_LANES(n, ushort, (AS_LANES(n, uint, x) >> 16) & 0x8000u); \
  }

// One instruction each, where PoCL's take a dozen. A cast would let LLVM compare 16-bit floats,
// which it does lane by lane.
#if NATIVE_CPU && defined(__F16C__) && (WIDTH == 8 || (WIDTH == 16 && defined(__AVX512F__)))
#define DEFINE_VECTOR_HALVES(n, Halves, Words, Floats)     \
  INLINE Floats JOIN(decode_half, n)(Halves bits) {        \
    Floats x;                                              \
    __asm__("vcvtph2ps %1, %0" : "=x"(x) : "x"(bits));     \
    return x;                                              \
  }                                                        \
  INLINE Halves JOIN(encode_half, n)(Floats x) {           \
    Halves bits;                                           \
    __asm__("vcvtps2ph $0, %1, %0" : "=x"(bits) : "x"(x)); \
    return bits;                                           \
  }
#else
#define DEFINE_VECTOR_HALVES DEFINE_HALVES
#endif

#define DEFINE_CONVERSIONS(n, Bytes, Halves, Words, Floats)                                   \
  INLINE Bytes JOIN(mask_to_bool, n)(Bytes mask) { return mask & (uchar)1; }                  \
  INLINE Floats JOIN(float_or_zero, n)(Floats x) { return select(x, (Floats)(0), isnan(x)); } \
  INLINE Halves JOIN(encode_bfloat, n)(Floats x) {                                            \
    const Words bits = AS_LANES(n, uint, x);                                                  \
    const Words rounded = bits + 0x7FFFu + ((bits >> 16) & 1u);                               \
    return CONVERT_LANES(n, ushort, select(rounded, bits | 0x400000u, isnan(x)) >> 16);       \
  }

// An inexact float that is made odd rounds to 16 bits as the double would.
#define DEFINE_DOUBLE_CONVERSIONS(n, Words, Floats, Doubles)                         \
  INLINE Doubles JOIN(double_or_zero, n)(Doubles x) {                                \
    return select(x, (Doubles)(0), CONVERT_LANES(n, long, isnan(x)));                \
  }                                                                                  \
  INLINE Floats JOIN(round_to_odd, n)(Doubles x) {                                   \
    const Floats nearest = CONVERT_LANES(n, float, x);                               \
    const Doubles error = fabs(CONVERT_LANES(n, double, nearest)) - fabs(x);         \
    const Words above = CONVERT_LANES(n, uint, isgreater(error, (Doubles)(0))) & 1u; \
    const Words below = CONVERT_LANES(n, uint, isless(error, (Doubles)(0))) & 1u;    \
    return AS_LANES(n, float, (AS_LANES(n, uint, nearest) - above) | above | below); \
  }

DEFINE_CONVERSIONS(1, uchar, ushort, uint, float)
DEFINE_HALVES(1, ushort, uint, float)
#if WIDTH > 1
DEFINE_VECTOR_HALVES(WIDTH, VECTOR(ushort), VECTOR(uint), VECTOR(float))
DEFINE_CONVERSIONS(WIDTH, VECTOR(uchar), VECTOR(ushort), VECTOR(uint), VECTOR(float))
#endif

#ifdef cl_khr_fp64
DEFINE_DOUBLE_CONVERSIONS(1, uint, float, double)
#if WIDTH > 1
DEFINE_DOUBLE_CONVERSIONS(WIDTH, VECTOR(uint), VECTOR(float), VECTOR(double))
#endif
#endif
