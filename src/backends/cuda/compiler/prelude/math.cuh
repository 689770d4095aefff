// The math, common and geometric functions.

// CUDA overloads each of these for float and double, within OpenCL's bounds on error.
#define STOKER_MATH1(name) STOKER_LANES1(name, is_real, T, ::name(x))
#define STOKER_MATH2(name) STOKER_LANES2(name, is_real, T, ::name(x, y))
STOKER_MATH1(acos);
STOKER_MATH1(acosh);
STOKER_MATH1(asin);
STOKER_MATH1(asinh);
STOKER_MATH1(atan);
STOKER_MATH1(atanh);
STOKER_MATH1(cbrt);
STOKER_MATH1(ceil);
STOKER_MATH1(cos);
STOKER_MATH1(cosh);
STOKER_MATH1(cospi);
STOKER_MATH1(erf);
STOKER_MATH1(erfc);
STOKER_MATH1(exp);
STOKER_MATH1(exp2);
STOKER_MATH1(exp10);
STOKER_MATH1(expm1);
STOKER_MATH1(fabs);
STOKER_MATH1(floor);
STOKER_MATH1(lgamma);
STOKER_MATH1(log);
STOKER_MATH1(log2);
STOKER_MATH1(log10);
STOKER_MATH1(log1p);
STOKER_MATH1(logb);
STOKER_MATH1(rint);
STOKER_MATH1(round);
STOKER_MATH1(rsqrt);
STOKER_MATH1(sin);
STOKER_MATH1(sinh);
STOKER_MATH1(sinpi);
STOKER_MATH1(sqrt);
STOKER_MATH1(tan);
STOKER_MATH1(tanh);
STOKER_MATH1(tgamma);
STOKER_MATH1(trunc);
STOKER_MATH2(atan2);
STOKER_MATH2(copysign);
STOKER_MATH2(fdim);
STOKER_MATH2(fmax);
STOKER_MATH2(fmin);
STOKER_MATH2(fmod);
STOKER_MATH2(nextafter);
STOKER_MATH2(pow);
STOKER_MATH2(remainder);
#undef STOKER_MATH1
#undef STOKER_MATH2

// CUDA's own overflows at the largest double, even where the other side is too small to count.
template <class T>
__forceinline__ T safe_hypot(T x, T y) {
  const T a = ::fabs(x);
  const T b = ::fabs(y);
  if (b <= a * T(0x1p-27)) return a;
  return a <= b * T(0x1p-27) ? b : ::hypot(a, b);
}
STOKER_LANES2(hypot, is_real, T, safe_hypot(x, y));

template <class T>
constexpr T pi_as() {
  return T(3.14159265358979323846);
}
template <class T>
concept is_float = is_same<T, float>;

// For INFINITY and NAN. An older NVRTC cannot make this a constant expression.
#if __CUDACC_VER_MAJOR__ >= 13
constexpr float float_of_bits(uint bits) { return __builtin_bit_cast(float, bits); }
#else
__forceinline__ float float_of_bits(uint bits) { return __uint_as_float(bits); }
#endif

template <class T>
__forceinline__ T not_a_number() {
  return float_of_bits(0x7FFFFFFF);
}

// Unlike pow, this has no value where y log(x) has none.
template <class T>
__forceinline__ T power_of_positive(T x, T y) {
  const bool undefined =
      !(x >= 0) || y != y || (y == 0 && (x == 0 || ::isinf(x))) || (x == 1 && ::isinf(y));
  return undefined ? not_a_number<T>() : ::pow(::fabs(x), y);
}

STOKER_LANES1(acospi, is_real, T, ::acos(x) / pi_as<T>());
STOKER_LANES1(asinpi, is_real, T, ::asin(x) / pi_as<T>());
STOKER_LANES1(atanpi, is_real, T, ::atan(x) / pi_as<T>());
STOKER_LANES2(atan2pi, is_real, T, ::atan2(x, y) / pi_as<T>());
STOKER_LANES1(tanpi, is_real, T, ::sinpi(x) / ::cospi(x));
STOKER_LANES1(ilogb, is_real, int, ::ilogb(x));
STOKER_LANES2(powr, is_real, T, power_of_positive(x, y));
STOKER_LANES2(maxmag, is_real, T,
              ::fabs(x) > ::fabs(y)   ? x
              : ::fabs(y) > ::fabs(x) ? y
                                      : ::fmax(x, y));
STOKER_LANES2(minmag, is_real, T,
              ::fabs(x) < ::fabs(y)   ? x
              : ::fabs(y) < ::fabs(x) ? y
                                      : ::fmin(x, y));
STOKER_LANES3(fma, is_real, T, ::fma(x, y, z));
STOKER_LANES3(mad, is_real, T, ::fma(x, y, z));

template <class T>
using RealOfSize = If<sizeof(T) == 8, double, float>;
STOKER_LANES1(nan, is_whole, RealOfSize<T>, not_a_number<float>());

#define STOKER_WITH_INT(name, accepts, ...)                            \
  template <class A, class B>                                          \
  __forceinline__ A name(A a, B b) {                                   \
    using T = Lane<A>;                                                 \
    static_assert(accepts<T>, #name " does not take this type");       \
    return each_lane([](T x, int n) { return T(__VA_ARGS__); }, a, b); \
  }
STOKER_WITH_INT(ldexp, is_real, ::ldexp(x, n));
// A float cannot hold every int, so the sign comes from the int.
STOKER_WITH_INT(pown, is_real, ::copysign(::pow(::fabs(x), T(n)), n & 1 ? x : T(1)));
STOKER_WITH_INT(rootn, is_float,
                n == 0 || (x < 0 && !(n & 1))
                    ? not_a_number<T>()
                    : ::copysign(T(::pow(double(::fabs(x)), 1.0 / n)), n & 1 ? x : T(1)));
#undef STOKER_WITH_INT

template <class A>
__forceinline__ A sincos(Given<A> a, A* cosine) {
  *cosine = cos(a);
  return sin(a);
}

template <class A>
__forceinline__ A modf(Given<A> a, A* whole) {
  *whole = trunc(a);
  return each_lane([](Lane<A> x) { return ::copysign(::isinf(x) ? 0 : x - ::trunc(x), x); }, a);
}

template <class A>
__forceinline__ A fract(Given<A> a, A* whole) {
  using T = Lane<A>;
  *whole = floor(a);
  const auto part = [](T x) {
    if (x != x || x == 0) return x;
    return ::isinf(x) ? ::copysign(T(0), x) : ::fmin(x - ::floor(x), ::nextafter(T(1), T(0)));
  };
  return each_lane(part, a);
}

template <class A>
__forceinline__ A frexp(A a, Lanes<int, lanes_in<A>()>* exponents) {
  static_assert(is_real<Lane<A>>, "frexp does not take this type");
  int* exponent = reinterpret_cast<int*>(exponents);
  return each_lane([&](Lane<A> x) { return ::frexp(x, exponent++); }, a);
}

// CUDA's keeps 3 bits of the quotient, and OpenCL promises 7.
template <class... A>
void remquo(A...) = delete;

// The half_ functions may be as exact as they like.
#define STOKER_FAST1(name, fast, exact)           \
  STOKER_LANES1(native_##name, is_float, T, fast) \
  STOKER_LANES1(half_##name, is_float, T, exact)
STOKER_FAST1(cos, __cosf(x), ::cos(x));
STOKER_FAST1(sin, __sinf(x), ::sin(x));
STOKER_FAST1(tan, __tanf(x), ::tan(x));
STOKER_FAST1(exp, __expf(x), ::exp(x));
STOKER_FAST1(exp2, ::exp2(x), ::exp2(x));
STOKER_FAST1(exp10, __exp10f(x), ::exp10(x));
STOKER_FAST1(log, __logf(x), ::log(x));
STOKER_FAST1(log2, __log2f(x), ::log2(x));
STOKER_FAST1(log10, __log10f(x), ::log10(x));
STOKER_FAST1(recip, __fdividef(1, x), 1 / x);
STOKER_FAST1(rsqrt, ::rsqrt(x), ::rsqrt(x));
STOKER_FAST1(sqrt, ::sqrt(x), ::sqrt(x));
#undef STOKER_FAST1
STOKER_LANES2(native_divide, is_float, T, __fdividef(x, y));
STOKER_LANES2(half_divide, is_float, T, x / y);
STOKER_LANES2(native_powr, is_float, T, __powf(x, y));
STOKER_LANES2(half_powr, is_float, T, power_of_positive(x, y));

template <class T>
__forceinline__ T larger_of(T x, T y) {
  if constexpr (is_real<T>) {
    return ::fmax(x, y);
  } else {
    return x < y ? y : x;
  }
}

template <class T>
__forceinline__ T smaller_of(T x, T y) {
  if constexpr (is_real<T>) {
    return ::fmin(x, y);
  } else {
    return y < x ? y : x;
  }
}

template <class T>
__forceinline__ T smooth_ramp(T position) {
  const T t = ::fmin(::fmax(position, T(0)), T(1));
  return t * t * (3 - 2 * t);
}

STOKER_LANES2(max, is_number, T, larger_of(x, y));
STOKER_LANES2(min, is_number, T, smaller_of(x, y));
STOKER_LANES3(clamp, is_number, T, smaller_of(larger_of(x, y), z));
STOKER_LANES1(degrees, is_real, T, T(180 / pi_as<double>()) * x);
STOKER_LANES1(radians, is_real, T, T(pi_as<double>() / 180) * x);
STOKER_LANES3(mix, is_real, T, x + (y - x) * z);
STOKER_LANES2(step, is_real, T, y < x ? 0 : 1);
STOKER_LANES3(smoothstep, is_real, T, smooth_ramp((z - x) / (y - x)));
STOKER_LANES1(sign, is_real, T, x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0));

template <class A, class B>
__forceinline__ auto dot(A a, B b) {
  const auto products = a * b;
  auto sum = lane_of(products, 0);
  STOKER_UNROLL for (int i = 1; i < lanes_in<decltype(a * b)>(); ++i) sum += lane_of(products, i);
  return sum;
}

template <class T, int N>
__forceinline__ Vector<T, N> cross(Vector<T, N> a, Vector<T, N> b) {
  static_assert(N == 3 || N == 4, "cross takes vectors of 3 or 4");
  Vector<T, N> result(0);
  result.x = a.y * b.z - a.z * b.y;
  result.y = a.z * b.x - a.x * b.z;
  result.z = a.x * b.y - a.y * b.x;
  return result;
}

// A power of two that keeps the sum of squares from overflow and underflow.
template <class A, class T = Lane<A>>
__forceinline__ T safe_scale(A a) {
  constexpr T far = T(sizeof(T) == 4 ? 0x1p100 : 0x1p700);
  const T squares = dot(a, a);
  return squares > far ? 1 / far : squares < 1 / far ? far : 1;
}

template <class A>
__forceinline__ Lane<A> fast_length(A a) {
  return sqrt(dot(a, a));
}

template <class A>
__forceinline__ Lane<A> length(A a) {
  const Lane<A> scale = safe_scale(a);
  return scale == 1 ? fast_length(a) : fast_length(a * scale) / scale;
}

template <class A>
__forceinline__ A fast_normalize(A a) {
  const Lane<A> squares = dot(a, a);
  return squares == 0 ? a : a * rsqrt(squares);
}

template <class A>
__forceinline__ A normalize(A a) {
  using T = Lane<A>;
  a *= safe_scale(a);
  if (::isinf(dot(a, a)))
    a = each_lane([](T x) { return ::copysign(T(::isinf(x) ? 1 : 0), x); }, a);
  return fast_normalize(a);
}

template <class A, class B>
__forceinline__ auto distance(A a, B b) {
  return length(a - b);
}

template <class A, class B>
__forceinline__ auto fast_distance(A a, B b) {
  return fast_length(a - b);
}
