// Moving the lanes of a 64-byte vector of keys, with AVX-512 where the compiler has it. A mask has
// a bit for each lane.

typedef VECTOR(REAL) Keys;

#define FIRST_LANES(count) ((1u << (count)) - 1)

#if defined(__clang__) && defined(__AVX512F__)

#if WIDTH == 16
typedef int Lane;
#define AVX512(for_32_bits, for_64_bits) __builtin_ia32_##for_32_bits##512_mask
#else
typedef long Lane;
#define AVX512(for_32_bits, for_64_bits) __builtin_ia32_##for_64_bits##512_mask
#endif
typedef Lane Register __attribute__((vector_size(64)));
#define AS_KEYS(value) __builtin_astype(value, Keys)

INLINE uint lanes_up_to(Keys keys, Bits limit) {
  const Register limits = (Register)SPLAT(REAL, limit);
  return AVX512(ucmpd, ucmpq)((Register)keys, limits, 2, FIRST_LANES(WIDTH));
}

INLINE Keys packed(Keys keys, uint mask) {
  return AS_KEYS(AVX512(compresssi, compressdi)((Register)keys, (Register)keys, mask));
}

INLINE Keys load_first(global const Bits* from, int count) {
  const Register filler = (Register)SPLAT(REAL, LAST_KEY);
  return AS_KEYS(
      AVX512(loaddqusi, loaddqudi)((const Lane*)(size_t)from, filler, FIRST_LANES(count)));
}

INLINE void store_first(Keys keys, global Bits* to, int count) {
  AVX512(storedqusi, storedqudi)((Lane*)(size_t)to, (Register)keys, FIRST_LANES(count));
}

#else

INLINE uint lanes_up_to(Keys keys, Bits limit) {
  Bits lanes[WIDTH];
  STORE(keys, lanes);
  uint mask = 0;
  for (int i = 0; i < WIDTH; ++i) mask |= (uint)(lanes[i] <= limit) << i;
  return mask;
}

// The lanes in the mask, moved to the front.
INLINE Keys packed(Keys keys, uint mask) {
  Bits lanes[WIDTH];
  STORE(keys, lanes);
  for (int from = 0, to = 0; from < WIDTH; to += (mask >> from++) & 1) lanes[to] = lanes[from];
  return LOAD(lanes);
}

// The other lanes get the last key.
INLINE Keys load_first(global const Bits* from, int count) {
  Bits lanes[WIDTH];
  for (int i = 0; i < WIDTH; ++i) lanes[i] = i < count ? from[i] : LAST_KEY;
  return LOAD(lanes);
}

INLINE void store_first(Keys keys, global Bits* to, int count) {
  Bits lanes[WIDTH];
  STORE(keys, lanes);
  for (int i = 0; i < count; ++i) to[i] = lanes[i];
}

#endif

#if WIDTH == 16
#define LANE_NUMBERS ((Keys)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define PARTNERS(keys, apart)                \
  ((apart) == 1   ? (keys).s1032547698badcfe \
   : (apart) == 2 ? (keys).s23016745ab89efcd \
   : (apart) == 3 ? (keys).s32107654ba98fedc \
   : (apart) == 4 ? (keys).s45670123cdef89ab \
   : (apart) == 7 ? (keys).s76543210fedcba98 \
   : (apart) == 8 ? (keys).s89abcdef01234567 \
                  : (keys).sfedcba9876543210)
#else
#define LANE_NUMBERS ((Keys)(0, 1, 2, 3, 4, 5, 6, 7))
#define PARTNERS(keys, apart)        \
  ((apart) == 1   ? (keys).s10325476 \
   : (apart) == 2 ? (keys).s23016745 \
   : (apart) == 3 ? (keys).s32107654 \
   : (apart) == 4 ? (keys).s45670123 \
                  : (keys).s76543210)
#endif

// The operators compile to one instruction, where a driver's min and max may not.
INLINE Keys lower(Keys a, Keys b) { return a < b ? a : b; }
INLINE Keys higher(Keys a, Keys b) { return a < b ? b : a; }

// Orders each lane with the one whose number differs by xor `apart`, of which `top` is the top bit.
INLINE Keys order_lanes(Keys keys, int apart, int top) {
  const Keys other = PARTNERS(keys, apart);
  return (LANE_NUMBERS & (Bits)top) == 0 ? lower(keys, other) : higher(keys, other);
}

// Sorts lanes that rise and then fall, or a rotation of such, in each run of `run`.
INLINE Keys merge_lanes(Keys keys, int run) {
  if (run > 8) keys = order_lanes(keys, 8, 8);
  if (run > 4) keys = order_lanes(keys, 4, 4);
  if (run > 2) keys = order_lanes(keys, 2, 2);
  return order_lanes(keys, 1, 1);
}

INLINE Keys sort_lanes(Keys keys) {
  keys = order_lanes(keys, 1, 1);
  keys = merge_lanes(order_lanes(keys, 3, 2), 2);
  keys = merge_lanes(order_lanes(keys, 7, 4), 4);
  return WIDTH == 8 ? keys : merge_lanes(order_lanes(keys, 15, 8), 8);
}
