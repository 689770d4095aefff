// The atomic functions of OpenCL 1.2, and their atom_ names from the extensions.

// CUDA has most atomics for unsigned types only. The sign matters just to min and max.
template <class T>
using AtomicBits = If<sizeof(T) == 4, uint, unsigned long long>;
template <class T>
using AtomicNumber = If<is_signed<T>, If<sizeof(T) == 4, int, long long>, AtomicBits<T>>;

template <class Word, class T>
__forceinline__ Word* atomic_address(volatile T* address) {
  static_assert(is_whole<T> && sizeof(T) >= 4, "atomics take 32-bit and 64-bit integers");
  return reinterpret_cast<Word*>(const_cast<T*>(address));
}

#define STOKER_ATOMIC(name, function, Word, operand)                              \
  template <class T>                                                              \
  __forceinline__ T name(volatile T* address, Given<T> value) {                   \
    return T(function(atomic_address<Word<T>>(address), operand Word<T>(value))); \
  }
#define STOKER_ATOMICS(prefix)                                                                 \
  STOKER_ATOMIC(prefix##_add, atomicAdd, AtomicBits, +)                                        \
  STOKER_ATOMIC(prefix##_sub, atomicAdd, AtomicBits, -)                                        \
  STOKER_ATOMIC(prefix##_xchg, atomicExch, AtomicBits, +)                                      \
  STOKER_ATOMIC(prefix##_and, atomicAnd, AtomicBits, +)                                        \
  STOKER_ATOMIC(prefix##_or, atomicOr, AtomicBits, +)                                          \
  STOKER_ATOMIC(prefix##_xor, atomicXor, AtomicBits, +)                                        \
  STOKER_ATOMIC(prefix##_min, atomicMin, AtomicNumber, +)                                      \
  STOKER_ATOMIC(prefix##_max, atomicMax, AtomicNumber, +)                                      \
  template <class T>                                                                           \
  __forceinline__ T prefix##_inc(volatile T* address) {                                        \
    return prefix##_add(address, 1);                                                           \
  }                                                                                            \
  template <class T>                                                                           \
  __forceinline__ T prefix##_dec(volatile T* address) {                                        \
    return prefix##_sub(address, 1);                                                           \
  }                                                                                            \
  template <class T>                                                                           \
  __forceinline__ T prefix##_cmpxchg(volatile T* address, Given<T> expected, Given<T> value) { \
    using Word = AtomicBits<T>;                                                                \
    return T(atomicCAS(atomic_address<Word>(address), Word(expected), Word(value)));           \
  }
STOKER_ATOMICS(atomic);
STOKER_ATOMICS(atom);
#undef STOKER_ATOMICS
#undef STOKER_ATOMIC

__forceinline__ float atomic_xchg(volatile float* address, float value) {
  return atomicExch(const_cast<float*>(address), value);
}
