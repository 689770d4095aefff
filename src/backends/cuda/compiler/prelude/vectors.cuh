// Vector types, their components and operators, and the masked shifts of scalars.

// A selector says how many lanes it takes from a vector of n, and which.
template <int... Index>
struct Pick {
  static constexpr int count(int) { return sizeof...(Index); }
  static constexpr bool fits(int n) { return ((Index < n) && ...); }
  static constexpr int at(int, int i) {
    int position = 0;
    int found = 0;
    ((found = position++ == i ? Index : found), ...);
    return found;
  }
};
template <int Halves, int First, int Step>
struct PickHalf {
  static constexpr int count(int n) { return (n + 1) / 2; }
  static constexpr bool fits(int n) { return n > 1; }
  static constexpr int at(int n, int i) { return Halves * count(n) + First + Step * i; }
};
using lo_lanes = PickHalf<0, 0, 1>;
using hi_lanes = PickHalf<1, 0, 1>;
using even_lanes = PickHalf<0, 0, 2>;
using odd_lanes = PickHalf<0, 1, 2>;

// `a << b` arrives as `a << Shift() << b`, and `a <<= b` as `a <<= Shift() = b`.
template <class T>
struct ShiftOperand {
  T value;
};
struct Shift {
  template <class T>
  constexpr ShiftOperand<T> operator=(T count) const {
    return {count};
  }
};

#define STOKER_SHIFT(op)                                          \
  template <class A>                                              \
  constexpr ShiftOperand<A> operator op(A a, Shift) {             \
    return {a};                                                   \
  }                                                               \
  template <class A, class B>                                     \
  constexpr auto operator op(ShiftOperand<A> a, B b) {            \
    if constexpr (lanes_in<A>() == 1) {                           \
      return a.value op(b & (bits_in<decltype(+a.value)>() - 1)); \
    } else {                                                      \
      return a.value op b;                                        \
    }                                                             \
  }                                                               \
  template <class A, class B>                                     \
  constexpr auto operator op## = (A & a, ShiftOperand<B> b) {     \
    const auto value = a;                                         \
    const decltype(value) result = value op Shift() op b.value;   \
    a = result;                                                   \
    return result;                                                \
  }
STOKER_SHIFT(<<);
STOKER_SHIFT(>>);
#undef STOKER_SHIFT

namespace vectors {

template <class T, int N>
struct Storage;

#define STOKER_STORAGE(N, room, ...)               \
  template <class T>                               \
  struct alignas(room * sizeof(T)) Storage<T, N> { \
    union {                                        \
      T lane[room];                                \
      __VA_ARGS__                                  \
    };                                             \
  };
STOKER_STORAGE(2, 2, struct { T x, y; }; struct { T s0, s1; };);
STOKER_STORAGE(3, 4, struct { T x, y, z; }; struct { T s0, s1, s2; };);
STOKER_STORAGE(4, 4, struct { T x, y, z, w; }; struct { T s0, s1, s2, s3; };);
STOKER_STORAGE(8, 8, struct { T x, y, z, w; }; struct { T s0, s1, s2, s3, s4, s5, s6, s7; };);
STOKER_STORAGE(
    16, 16, struct { T x, y, z, w; };
    struct { T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf; };);
#undef STOKER_STORAGE

// Some lanes of a vector, on the left of an assignment.
template <class T, int N>
struct Reference {
  T* lane[N == 3 ? 4 : N];

  template <class Selector>
  __forceinline__ auto refer() const {
    static_assert(Selector::fits(N), "the vector has no such component");
    Reference<T, Selector::count(N)> part{};
    STOKER_UNROLL for (int i = 0; i < Selector::count(N); ++i) {
      part.lane[i] = lane[Selector::at(N, i)];
    }
    return part;
  }

  __forceinline__ Lanes<T, N> value() const {
    if constexpr (N == 1) {
      return *lane[0];
    } else {
      Vector<T, N> result(0);
      STOKER_UNROLL for (int i = 0; i < N; ++i) result.lane[i] = *lane[i];
      return result;
    }
  }

  __forceinline__ Lanes<T, N> operator=(Lanes<T, N> values) const {
    STOKER_UNROLL for (int i = 0; i < N; ++i) * lane[i] = lane_of(values, i);
    return values;
  }
};

template <class T, int N>
struct Vector : Storage<T, N> {
  Vector() = default;

  template <class A>
    requires(lanes_in<A>() == 1 && is_number<A>)
  __forceinline__ constexpr Vector(A value) : Storage<T, N>{} {
    // OpenCL widens a bool to -1 and a comparison to 1, and C++ cannot tell them apart.
    static_assert(!is_same<A, bool>, "cast a truth value to int before making a vector of it");
    STOKER_UNROLL for (int i = 0; i < N; ++i) this->lane[i] = T(value);
  }

  template <class... A>
    requires(sizeof...(A) > 1)
  __forceinline__ constexpr Vector(A... parts) : Storage<T, N>{} {
    static_assert((lanes_in<A>() + ...) == N, "the literal has the wrong number of components");
    int at = 0;
    ((put(at, parts), at += lanes_in<A>()), ...);
  }

  template <class A>
  __forceinline__ constexpr void put(int at, A part) {
    STOKER_UNROLL for (int i = 0; i < lanes_in<A>(); ++i) this->lane[at + i] = T(lane_of(part, i));
  }

  constexpr T& operator[](int index) { return this->lane[index]; }
  constexpr const T& operator[](int index) const { return this->lane[index]; }

  // The result is const, so that a write that the translation took for a read fails to compile.
  template <class Selector, int Count = Selector::count(N)>
  __forceinline__ constexpr If<Count == 1, T, const Vector<T, Count>> read() const {
    static_assert(Selector::fits(N), "the vector has no such component");
    if constexpr (Count == 1) {
      return this->lane[Selector::at(N, 0)];
    } else {
      Vector<T, Count> part(0);
      STOKER_UNROLL for (int i = 0; i < Count; ++i) part.lane[i] = this->lane[Selector::at(N, i)];
      return part;
    }
  }

  template <class Selector>
  __forceinline__ auto refer() & {
    Reference<T, N> whole{};
    STOKER_UNROLL for (int i = 0; i < (N == 3 ? 4 : N); ++i) whole.lane[i] = &this->lane[i];
    return whole.template refer<Selector>();
  }
};

template <class A, class B>
concept VectorOperands = (lanes_in<A>() > 1 && (lanes_in<B>() > 1 || is_number<B>)) ||
                         (lanes_in<B>() > 1 && is_number<A>);

#define STOKER_OPERATOR(op, Operands, ...)                        \
  template <class A, class B>                                     \
    requires VectorOperands<A, B>                                 \
  __forceinline__ constexpr auto operator op(A a, B b) {          \
    using T = Operands;                                           \
    return each_lane([](T x, T y) { return __VA_ARGS__; }, a, b); \
  }
#define STOKER_ASSIGNMENT(op)                                               \
  template <class T, int N, class B>                                        \
    requires VectorOperands<Vector<T, N>, B>                                \
  __forceinline__ Vector<T, N> operator op## = (Vector<T, N> & a, B b) {    \
    return a = a op b;                                                      \
  }                                                                         \
  template <class T, int N, class B>                                        \
  __forceinline__ Lanes<T, N> operator op## = (Reference<T, N> && a, B b) { \
    Lanes<T, N> value = a.value();                                          \
    value op## = b;                                                         \
    return a = value;                                                       \
  }
#define STOKER_COMMON Common<A, B>
#define STOKER_ARITHMETIC(op) STOKER_OPERATOR(op, STOKER_COMMON, T(x op y)) STOKER_ASSIGNMENT(op)
#define STOKER_COMPARISON(op) STOKER_OPERATOR(op, STOKER_COMMON, Signed<T>(x op y ? -1 : 0))
#define STOKER_SHIFT(op) \
  STOKER_OPERATOR(op, Lane<A>, T(x op(y&(bits_in<T>() - 1)))) STOKER_ASSIGNMENT(op)
STOKER_ARITHMETIC(+);
STOKER_ARITHMETIC(-);
STOKER_ARITHMETIC(*);
STOKER_ARITHMETIC(/);
STOKER_ARITHMETIC(%);
STOKER_ARITHMETIC(&);
STOKER_ARITHMETIC(|);
STOKER_ARITHMETIC(^);
STOKER_COMPARISON(==);
STOKER_COMPARISON(!=);
STOKER_COMPARISON(&&);
STOKER_COMPARISON(||);
STOKER_COMPARISON(<);
STOKER_COMPARISON(<=);
STOKER_COMPARISON(>);
STOKER_COMPARISON(>=);
STOKER_SHIFT(<<);
STOKER_SHIFT(>>);
#undef STOKER_SHIFT
#undef STOKER_COMPARISON
#undef STOKER_ARITHMETIC
#undef STOKER_COMMON
#undef STOKER_ASSIGNMENT
#undef STOKER_OPERATOR

#define STOKER_UNARY(op, ...)                                  \
  template <class T, int N>                                    \
  __forceinline__ constexpr auto operator op(Vector<T, N> a) { \
    return each_lane([](T x) { return __VA_ARGS__; }, a);      \
  }
#define STOKER_STEP(op, step)                                      \
  template <class T, int N>                                        \
  __forceinline__ Vector<T, N> operator op(Vector<T, N>& a) {      \
    return a step 1;                                               \
  }                                                                \
  template <class T, int N>                                        \
  __forceinline__ Vector<T, N> operator op(Vector<T, N>& a, int) { \
    const Vector<T, N> before = a;                                 \
    a step 1;                                                      \
    return before;                                                 \
  }
STOKER_UNARY(+, x);
STOKER_UNARY(-, T(-x));
STOKER_UNARY(~, T(~x));
STOKER_UNARY(!, Signed<T>(x == 0 ? -1 : 0));
STOKER_STEP(++, +=);
STOKER_STEP(--, -=);
#undef STOKER_STEP
#undef STOKER_UNARY

}  // namespace vectors

#define STOKER_VECTORS(name, T) \
  using name##2 = Vector<T, 2>; \
  using name##3 = Vector<T, 3>; \
  using name##4 = Vector<T, 4>; \
  using name##8 = Vector<T, 8>; \
  using name##16 = Vector<T, 16>;
STOKER_VECTORS(char, signed char);
STOKER_VECTORS(uchar, uchar);
STOKER_VECTORS(short, short);
STOKER_VECTORS(ushort, ushort);
STOKER_VECTORS(int, int);
STOKER_VECTORS(uint, uint);
STOKER_VECTORS(long, long);
STOKER_VECTORS(ulong, ulong);
STOKER_VECTORS(float, float);
STOKER_VECTORS(double, double);
#undef STOKER_VECTORS

template <class T, int M, class Index, int N>
__forceinline__ Vector<T, N> shuffle(Vector<T, M> a, Vector<Index, N> mask) {
  return each_lane([&](Index i) { return a.lane[i % M]; }, mask);
}

template <class T, int M, class Index, int N>
__forceinline__ Vector<T, N> shuffle2(Vector<T, M> a, Vector<T, M> b, Vector<Index, N> mask) {
  return each_lane([&](Index i) { return i & M ? b.lane[i % M] : a.lane[i % M]; }, mask);
}
