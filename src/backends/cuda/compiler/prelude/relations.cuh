// The relational functions. True is 1 for a scalar, and all bits set in a vector.

template <class A>
__forceinline__ auto truth_value(bool holds) {
  if constexpr (lanes_in<A>() == 1) {
    return int(holds);
  } else {
    return Signed<Lane<A>>(holds ? -1 : 0);
  }
}

template <class T>
constexpr T smallest_normal() {
  return T(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022);
}

#define STOKER_TEST1(name, ...) STOKER_LANES1(name, is_real, truth_value<A>, __VA_ARGS__)
#define STOKER_TEST2(name, ...) \
  STOKER_LANES2(name, is_real, truth_value<decltype(A() + B())>, __VA_ARGS__)
STOKER_TEST1(isfinite, ::isfinite(x));
STOKER_TEST1(isinf, ::isinf(x));
STOKER_TEST1(isnan, x != x);
STOKER_TEST1(isnormal, ::isfinite(x) && ::fabs(x) >= smallest_normal<T>());
STOKER_TEST1(signbit, reinterpret<Signed<T>>(x) < 0);
STOKER_TEST2(isequal, x == y);
STOKER_TEST2(isnotequal, x != y);
STOKER_TEST2(isgreater, x > y);
STOKER_TEST2(isgreaterequal, x >= y);
STOKER_TEST2(isless, x < y);
STOKER_TEST2(islessequal, x <= y);
STOKER_TEST2(islessgreater, x<y || x> y);
STOKER_TEST2(isordered, x == x && y == y);
STOKER_TEST2(isunordered, x != x || y != y);
#undef STOKER_TEST1
#undef STOKER_TEST2

template <class A>
__forceinline__ int any(A a) {
  bool found = false;
  STOKER_UNROLL for (int i = 0; i < lanes_in<A>(); ++i) found |= Lane<A>(lane_of(a, i)) < 0;
  return found;
}

template <class A>
__forceinline__ int all(A a) {
  return !any(~a);
}

template <class T>
__forceinline__ T select_bits(T x, T y, T mask) {
  using Bits = Unsigned<T>;
  const Bits from_y = reinterpret<Bits>(mask);
  return reinterpret<T>(Bits((reinterpret<Bits>(x) & ~from_y) | (reinterpret<Bits>(y) & from_y)));
}
STOKER_LANES3(bitselect, is_number, T, select_bits(x, y, z));

// A scalar condition counts if it is not zero, and a vector's lane if its top bit is set.
template <class A, class B, class C>
__forceinline__ auto select(A a, B b, C c) {
  using T = Common<A, B>;
  static_assert(
      is_whole<Lane<C>> && lanes_in<C>() >= lanes_in<A>() && lanes_in<C>() >= lanes_in<B>(),
      "select needs an integer condition as wide as its values");
  const auto one = [](T x, T y, Signed<Lane<C>> z) {
    return (lanes_in<C>() == 1 ? z != 0 : z < 0) ? y : x;
  };
  return each_lane(one, a, b, c);
}
