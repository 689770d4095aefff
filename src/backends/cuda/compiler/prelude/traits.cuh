// What lets one template serve scalars and vectors alike.

#define STOKER_UNROLL _Pragma("unroll")

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using size_t = unsigned long;
using ptrdiff_t = long;
using intptr_t = long;
using uintptr_t = unsigned long;

// For storage only, as on a device without cl_khr_fp16.
struct half {
  ushort half_bits;
};

// Only operators share this namespace, so that no call in the user's code finds the prelude's
// helpers through the type of an argument.
namespace vectors {
template <class T, int N>
struct Vector;
}
using vectors::Vector;

template <bool Condition, class Yes, class No>
struct Choice {
  using Type = Yes;
};
template <class Yes, class No>
struct Choice<false, Yes, No> {
  using Type = No;
};
template <bool Condition, class Yes, class No>
using If = typename Choice<Condition, Yes, No>::Type;

// A parameter of this type takes no part in deduction, so its argument may be converted.
template <class T>
using Given = If<true, T, void>;

// Constants are enumerators, concepts and functions, as NVRTC gives any variable device memory.
template <class A, class B>
struct Same {
  enum : bool { value = false };
};
template <class A>
struct Same<A, A> {
  enum : bool { value = true };
};
template <class A, class B>
concept is_same = bool(Same<A, B>::value);

template <class T>
concept is_real = is_same<T, float> || is_same<T, double>;
template <class T>
concept is_whole = requires(T value) { value % 2; };
template <class T>
concept is_number = is_real<T> || is_whole<T>;
template <class T>
concept is_signed = T(-1) < T(0);
template <class T>
constexpr int bits_in() {
  return 8 * sizeof(T);
}

template <class T>
using Signed =
    If<sizeof(T) == 1, signed char, If<sizeof(T) == 2, short, If<sizeof(T) == 4, int, long>>>;
template <class T>
using Unsigned =
    If<sizeof(T) == 1, uchar, If<sizeof(T) == 2, ushort, If<sizeof(T) == 4, uint, ulong>>>;

template <class T>
constexpr T highest() {
  return T(Unsigned<T>(-1) >> (is_signed<T> ? 1 : 0));
}
template <class T>
constexpr T lowest() {
  return T(~highest<T>());
}

template <class T>
struct Shape {
  // In C, a comparison, a character constant and an enumerator are all int.
  using Lane = If<is_same<T, bool> || is_same<T, char> || __is_enum(T), int, T>;
  enum { lanes = 1 };
};
template <class T, int N>
struct Shape<Vector<T, N>> {
  using Lane = T;
  enum { lanes = N };
};
template <class T>
using Lane = typename Shape<T>::Lane;
template <class T>
constexpr int lanes_in() {
  return Shape<T>::lanes;
}
template <class T, int N>
using Lanes = If<N == 1, T, Vector<T, N>>;

// The type in which a function of mixed arguments works. A vector decides it.
template <class A, class... Rest>
struct Mixed {
  using Type = A;
};
template <class A, class B, class... Rest>
struct Mixed<A, B, Rest...> {
  enum : bool { scalars = lanes_in<A>() == 1 && lanes_in<B>() == 1 };
  using Wider = If<lanes_in<A>() != 1, A, B>;
  using Other = If<lanes_in<A>() != 1, B, A>;
  static_assert(scalars || is_same<A, B> ||
                    (lanes_in<Other>() == 1 && (is_real<Lane<Wider>> || !is_real<Other>)),
                "the operands have different types; convert one");
  using Pair = If<scalars && !is_same<A, B>, decltype(Lane<A>() + Lane<B>()), Wider>;
  using Type = typename Mixed<Pair, Rest...>::Type;
};
template <class... A>
using Common = Lane<typename Mixed<A...>::Type>;

template <class A>
__forceinline__ constexpr auto lane_of(const A& value, int index) {
  if constexpr (lanes_in<A>() == 1) {
    return value;
  } else {
    return value.lane[index];
  }
}

// Applies a function to each lane. A scalar stands for every lane.
template <class Function, class... A>
__forceinline__ constexpr auto each_lane(Function function, const A&... values) {
  constexpr int count = ((lanes_in<A>() - 1) | ...) + 1;
  static_assert(((lanes_in<A>() == 1 || lanes_in<A>() == count) && ...),
                "the vectors differ in width");
  if constexpr (count == 1) {
    return function(values...);
  } else {
    Vector<decltype(function(lane_of(values, 0)...)), count> result(0);
    STOKER_UNROLL for (int i = 0; i < count; ++i) result.lane[i] = function(lane_of(values, i)...);
    return result;
  }
}

// A built-in whose arguments x, y and z have one type T, for which `accepts<T>` holds.
#define STOKER_LANES1(name, accepts, Result, ...)                 \
  template <class A>                                              \
  __forceinline__ auto name(A a) {                                \
    using T = Lane<A>;                                            \
    static_assert(accepts<T>, #name " does not take this type");  \
    return each_lane([](T x) { return Result(__VA_ARGS__); }, a); \
  }
#define STOKER_LANES2(name, accepts, Result, ...)                         \
  template <class A, class B>                                             \
  __forceinline__ auto name(A a, B b) {                                   \
    using T = Common<A, B>;                                               \
    static_assert(accepts<T>, #name " does not take this type");          \
    return each_lane([](T x, T y) { return Result(__VA_ARGS__); }, a, b); \
  }
#define STOKER_LANES3(name, accepts, Result, ...)                                 \
  template <class A, class B, class C>                                            \
  __forceinline__ auto name(A a, B b, C c) {                                      \
    using T = Common<A, B, C>;                                                    \
    static_assert(accepts<T>, #name " does not take this type");                  \
    return each_lane([](T x, T y, T z) { return Result(__VA_ARGS__); }, a, b, c); \
  }
