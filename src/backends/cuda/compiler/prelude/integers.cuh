// The integer functions.

// Holds any sum or difference of two T.
template <class T>
using WideSum = If<sizeof(T) < 8, long, __int128>;
// Holds any product of two T, plus a third.
template <class T>
using WideProduct = If<is_signed<T>, WideSum<T>, If<sizeof(T) < 8, ulong, unsigned __int128>>;

template <class T>
__forceinline__ T high_product(T x, T y) {
  return T(WideProduct<T>(x) * y >> bits_in<T>());
}

template <class T>
__forceinline__ int leading_zeros(Unsigned<T> x) {
  return sizeof(T) == 8 ? __clzll(x) : __clz(x) - (32 - bits_in<T>());
}

template <class T>
__forceinline__ Unsigned<T> rotate_left(Unsigned<T> x, uint count) {
  constexpr uint mask = bits_in<T>() - 1;
  return x << (count & mask) | x >> (-count & mask);
}

STOKER_LANES1(abs, is_whole, Unsigned<T>, x > 0 ? Unsigned<T>(x) : 0 - Unsigned<T>(x));
STOKER_LANES2(abs_diff, is_whole, Unsigned<T>,
              x > y ? Unsigned<T>(x) - Unsigned<T>(y) : Unsigned<T>(y) - Unsigned<T>(x));
STOKER_LANES2(add_sat, is_whole, T, saturate_whole<T>(WideSum<T>(x) + y));
STOKER_LANES2(sub_sat, is_whole, T, saturate_whole<T>(WideSum<T>(x) - y));
STOKER_LANES3(mad_sat, is_whole, T, saturate_whole<T>(WideProduct<T>(x) * y + z));
STOKER_LANES2(hadd, is_whole, T, (x >> 1) + (y >> 1) + (x & y & 1));
STOKER_LANES2(rhadd, is_whole, T, (x >> 1) + (y >> 1) + ((x | y) & 1));
STOKER_LANES2(mul_hi, is_whole, T, high_product(x, y));
STOKER_LANES3(mad_hi, is_whole, T, Unsigned<T>(high_product(x, y)) + Unsigned<T>(z));
STOKER_LANES2(mul24, is_whole, T, Unsigned<T>(x) * Unsigned<T>(y));
STOKER_LANES3(mad24, is_whole, T, Unsigned<T>(x) * Unsigned<T>(y) + Unsigned<T>(z));
STOKER_LANES1(clz, is_whole, T, leading_zeros<T>(x));
STOKER_LANES1(popcount, is_whole, T, sizeof(T) == 8 ? __popcll(x) : __popc(Unsigned<T>(x)));
STOKER_LANES2(rotate, is_whole, T, rotate_left<T>(x, y));

template <class A, class B>
__forceinline__ auto upsample(A high, B low) {
  using T = Lane<A>;
  static_assert(is_whole<T> && sizeof(T) < 8, "upsample does not take this type");
  using Result = If<is_signed<T>, Signed<T[2]>, Unsigned<T[2]>>;
  return each_lane([](T x, Unsigned<T> y) { return Result(ulong(x) << bits_in<T>() | y); }, high,
                   low);
}
