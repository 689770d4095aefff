// tiled.cl's product of two slabs of 32-bit integers, on NVIDIA's 8-bit tensor cores.
//
// Modulo 2^32, a * b is the sum over s < 4 of 256^s times the products of bytes i of a and s - i of
// b. For each s those are a dot product of a's four bytes with a rearrangement of b's, so an
// instruction that takes 32 bytes along k takes 8 integers as they are stored.

// Each s has sums of its own, since shifting them after each slab would cost more than the
// products.
#define SUM_SETS 4

// A warp has 8 x 4 of the tile's items, in the order in which the instruction gives its results.
INLINE int item_row(void) {
  return get_local_id(0) / 32 / (ITEMS_ACROSS / 4) * 8 + get_local_id(0) % 32 / 4;
}
INLINE int item_column(void) {
  return get_local_id(0) / 32 % (ITEMS_ACROSS / 4) * 4 + get_local_id(0) % 4;
}

// Adds to two rows by two columns, from two rows and one column at two values of k.
INLINE void add_byte_products(uint top[2][WIDTH], uint bottom[2][WIDTH], int j, uint top0,
                              uint bottom0, uint top1, uint bottom1, uint column0, uint column1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(top[0][j]), "+r"(top[1][j]), "+r"(bottom[0][j]), "+r"(bottom[1][j])
      : "r"(top0), "r"(bottom0), "r"(top1), "r"(bottom1), "r"(column0), "r"(column1));
}

// Bytes s down to 0, and then zeros.
INLINE uint bytes_down_from(uint value, int s) {
  return __byte_perm(value, 0, 0x4440123 >> 4 * (3 - s) & 0xffff);
}

INLINE void multiply_slabs(vector sum[SUM_SETS * WIDTH][ACROSS], local const vector* a,
                           local const vector* b) {
  const int lane = get_local_id(0) % 32;
  // The eight items of a column each load one of their warp's eight vectors of b.
  b += lane / 4 % 2 * ITEMS_ACROSS + lane / 8 - lane % 4;
  uint sums[SUM_SETS * WIDTH][ACROSS][WIDTH];
  UNROLL for (int i = 0; i < SUM_SETS * WIDTH * ACROSS; ++i)
      STORE(sum[i / 2][i % 2], sums[i / 2][i % 2]);
  UNROLL for (int first = 0; first < DEPTH; first += 8) {
    // The four items of a row share out k.
    uint left[2][WIDTH];
    uint right[2][WIDTH];
    UNROLL for (int h = 0; h < 2; ++h) {
      const int k = first + lane % 4 * 2 + h;
      STORE(a[k * PITCH], left[h]);
      STORE(b[k * PITCH], right[h]);
    }
    UNROLL for (int n = 0; n < SUM_SETS * WIDTH; ++n) {
      const int s = n / WIDTH;
      const int j = n % WIDTH;
      UNROLL for (int i = 0; i < WIDTH; i += 2) {
        add_byte_products(sums[s * WIDTH + i], sums[s * WIDTH + i + 1], j, left[0][i],
                          left[0][i + 1], left[1][i], left[1][i + 1],
                          bytes_down_from(right[0][j], s), bytes_down_from(right[1][j], s));
      }
    }
  }
  UNROLL for (int i = 0; i < SUM_SETS * WIDTH * ACROSS; ++i) sum[i / 2][i % 2] =
      LOAD(sums[i / 2][i % 2]);
}

// Leaves the totals in the first set.
INLINE void join_sets(vector sum[SUM_SETS * WIDTH][ACROSS]) {
  UNROLL for (int i = WIDTH; i < SUM_SETS * WIDTH; ++i) {
    UNROLL for (int j = 0; j < ACROSS; ++j) sum[i % WIDTH][j] += sum[i][j] << 8 * (uint)(i / WIDTH);
  }
}
