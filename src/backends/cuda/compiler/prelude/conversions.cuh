// as_type, convert_type, and the vload and vstore families.

enum class Rounding { usual, rte, rtz, rtp, rtn };

template <class To, class From>
__forceinline__ To reinterpret(From value) {
  static_assert(sizeof(To) == sizeof(From), "as_type needs two types of one size");
  To result;
  ::memcpy(&result, &value, sizeof(To));
  return result;
}

template <class To, class From>
__forceinline__ To saturate_whole(From value) {
  if constexpr (is_signed<From>) {
    if (value < 0)
      return is_signed<To> && value >= (__int128)lowest<To>() ? To(value) : lowest<To>();
  }
  using Widest = If<sizeof(From) <= 8, ulong, unsigned __int128>;
  return Widest(value) > Widest(highest<To>()) ? highest<To>() : To(value);
}

template <class To, bool Saturates, Rounding Mode, class From>
__forceinline__ To real_to_whole(From value) {
  if constexpr (Mode == Rounding::rte) value = ::rint(value);
  if constexpr (Mode == Rounding::rtp) value = ::ceil(value);
  if constexpr (Mode == Rounding::rtn) value = ::floor(value);
  if constexpr (Saturates) {
    if (value != value) return 0;
    if (value <= From(lowest<To>())) return lowest<To>();
    if (value >= From(highest<To>())) return highest<To>();
  }
  return To(value);
}

#define STOKER_DIRECTED(cvt)                 \
  (Mode == Rounding::rtz   ? cvt##_rz(value) \
   : Mode == Rounding::rtp ? cvt##_ru(value) \
                           : cvt##_rd(value))

template <class To, Rounding Mode, class From>
__forceinline__ To to_real(From value) {
  constexpr bool is_exact = is_real<From> ? sizeof(From) <= sizeof(To) : sizeof(From) < sizeof(To);
  if constexpr (is_exact || Mode == Rounding::usual || Mode == Rounding::rte) {
    return To(value);
  } else if constexpr (is_real<From>) {
    return STOKER_DIRECTED(__double2float);
  } else if constexpr (sizeof(To) == 4) {
    return is_signed<From> ? STOKER_DIRECTED(__ll2float) : STOKER_DIRECTED(__ull2float);
  } else {
    return is_signed<From> ? STOKER_DIRECTED(__ll2double) : STOKER_DIRECTED(__ull2double);
  }
}
#undef STOKER_DIRECTED

template <class Result, bool Saturates, Rounding Mode, class A>
__forceinline__ Result convert(A a) {
  using To = Lane<Result>;
  using From = Lane<A>;
  static_assert(lanes_in<Result>() == lanes_in<A>(), "convert_type keeps the number of components");
  const auto one = [](From value) -> To {
    if constexpr (is_real<To>) {
      return to_real<To, Mode>(value);
    } else if constexpr (is_real<From>) {
      return real_to_whole<To, Saturates, Mode>(value);
    } else {
      return Saturates ? saturate_whole<To>(value) : To(value);
    }
  };
  return each_lane(one, a);
}

// These need only an element's alignment. A pointer to a vector type gives the wide accesses.
template <int N, class T>
__forceinline__ Vector<T, N> load_lanes(size_t offset, const T* from) {
  Vector<T, N> result(0);
  STOKER_UNROLL for (int i = 0; i < N; ++i) result.lane[i] = from[offset * N + i];
  return result;
}

template <int N, class T>
__forceinline__ void store_lanes(Given<Vector<T, N>> values, size_t offset, T* to) {
  STOKER_UNROLL for (int i = 0; i < N; ++i) to[offset * N + i] = values.lane[i];
}

__forceinline__ float from_half(half value) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.half_bits));
  return result;
}

#define STOKER_TO_HALF(mode)                                                   \
  if constexpr (sizeof(T) == 8) {                                              \
    asm("cvt." mode ".f16.f64 %0, %1;" : "=h"(result.half_bits) : "d"(value)); \
  } else {                                                                     \
    asm("cvt." mode ".f16.f32 %0, %1;" : "=h"(result.half_bits) : "f"(value)); \
  }

template <Rounding Mode, class T>
__forceinline__ half to_half(T value) {
  static_assert(is_real<T>, "vstore_half takes float or double");
  half result;
  if constexpr (Mode == Rounding::rtz) {
    STOKER_TO_HALF("rz")
  } else if constexpr (Mode == Rounding::rtp) {
    STOKER_TO_HALF("rp")
  } else if constexpr (Mode == Rounding::rtn) {
    STOKER_TO_HALF("rm")
  } else {
    STOKER_TO_HALF("rn")
  }
  return result;
}
#undef STOKER_TO_HALF

template <int N, int Stride>
__forceinline__ Lanes<float, N> load_halves(size_t offset, const half* from) {
  if constexpr (N == 1) {
    return from_half(from[offset]);
  } else {
    Vector<float, N> result(0);
    STOKER_UNROLL for (int i = 0; i < N; ++i) result.lane[i] = from_half(from[offset * Stride + i]);
    return result;
  }
}

template <int N, int Stride, Rounding Mode, class A>
__forceinline__ void store_halves(A values, size_t offset, half* to) {
  static_assert(lanes_in<A>() == N, "the vector has another width than this vstore_half");
  STOKER_UNROLL for (int i = 0; i < N; ++i) to[offset * Stride + i] =
      to_half<Mode>(lane_of(values, i));
}
