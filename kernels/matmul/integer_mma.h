// tiled.cl's product of two slabs of 32-bit integers, on NVIDIA's 8-bit tensor cores.
//
// Modulo 2^32, a * b is the sum over s < 4 of 256^s times the products of bytes i of a and s - i of
// b. For each s those are a dot product of a's four bytes with a rearrangement of b's, so an
// instruction that takes 32 bytes along k takes 8 integers as they are stored.

// A warp has 8 x 4 of the tile's items, in the order in which the instruction gives its results.
INLINE int item_row(void) {
  return get_local_id(0) / 32 / (ITEMS_ACROSS / 4) * 8 + get_local_id(0) % 32 / 4;
}
INLINE int item_column(void) {
  return get_local_id(0) / 32 % (ITEMS_ACROSS / 4) * 4 + get_local_id(0) % 4;
}

// Adds to two rows by two columns, from two rows and one column at two values of k.
INLINE void add_byte_products(uint sums[4], uint top0, uint bottom0, uint top1, uint bottom1,
                              uint column0, uint column1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
      : "=r"(sums[0]), "=r"(sums[1]), "=r"(sums[2]), "=r"(sums[3])
      : "r"(top0), "r"(bottom0), "r"(top1), "r"(bottom1), "r"(column0), "r"(column1), "r"(sums[0]),
        "r"(sums[1]), "r"(sums[2]), "r"(sums[3]));
}

// Bytes s down to 0, and then zeros.
INLINE uint bytes_down_from(uint value, int s) {
  return __byte_perm(value, 0, 0x4440123 >> 4 * (3 - s) & 0xffff);
}

// The four items of a row share out k, and each holds this many.
#define HELD (DEPTH / 4)

INLINE void multiply_slabs(vector sum[DOWN * WIDTH][ACROSS], local const vector* a,
                           local const vector* b) {
  const int lane = get_local_id(0) % 32;
  // The eight items of a column each load one of their warp's eight vectors of b.
  b += lane / 4 % 2 * ITEMS_ACROSS + lane / 8 - lane % 4;
  uint left[HELD][DOWN * WIDTH];
  uint right[HELD][WIDTH];
  UNROLL for (int h = 0; h < HELD; ++h) {
    const int k = h / 2 * 8 + lane % 4 * 2 + h % 2;
    UNROLL for (int i = 0; i < DOWN; ++i) STORE(a[k * PITCH + i * ITEMS_DOWN], left[h] + i * WIDTH);
    STORE(b[k * PITCH], right[h]);
  }
  uint sums[DOWN * WIDTH][ACROSS][WIDTH];
  UNROLL for (int i = 0; i < DOWN * WIDTH * ACROSS; ++i)
      STORE(sum[i / 2][i % 2], sums[i / 2][i % 2]);
  UNROLL for (int j = 0; j < WIDTH; ++j) {
    // An instruction waits long for the one before it in its chain, so the rows' chains take turns.
    uint parts[DOWN * WIDTH / 2][4] = {};
    UNROLL for (int s = 3; s >= 0; --s) {
      UNROLL for (int h = 0; h < HELD; h += 2) {
        const uint column0 = bytes_down_from(right[h][j], s);
        const uint column1 = bytes_down_from(right[h + 1][j], s);
        UNROLL for (int i = 0; i < DOWN * WIDTH; i += 2) {
          uint* part = parts[i / 2];
          UNROLL for (int n = 0; n < 4; ++n) {
            if (h == 0) part[n] = part[n] * 256 + (s == 0 ? sums[i + n / 2][n % 2][j] : 0);
          }
          add_byte_products(part, left[h][i], left[h][i + 1], left[h + 1][i], left[h + 1][i + 1],
                            column0, column1);
        }
      }
    }
    UNROLL for (int n = 0; n < DOWN * WIDTH * 2; ++n) sums[n / 2][n % 2][j] = parts[n / 4][n % 4];
  }
  UNROLL for (int i = 0; i < DOWN * WIDTH * ACROSS; ++i) sum[i / 2][i % 2] =
      LOAD(sums[i / 2][i % 2]);
}
