// tiled.cl's product of two slabs of 32-bit integers, on NVIDIA's 8-bit tensor cores.
//
// Modulo 2^32, a * b is the sum over s < 4 of 256^s times the products of bytes i of a and s - i of
// b. So ten products of bytes make one of integers. A slab is 32 deep, as an instruction is.

// Each s has sums of its own, since shifting them after each slab costs more than the products do.
#define SUM_SETS 4

// A warp has 8 x 4 of the tile's items, in the order in which the instruction gives its results.
INLINE int item_row(void) {
  return get_local_id(0) / 32 / (ITEMS_ACROSS / 4) * 8 + get_local_id(0) % 32 / 4;
}
INLINE int item_column(void) {
  return get_local_id(0) / 32 % (ITEMS_ACROSS / 4) * 4 + get_local_id(0) % 4;
}

// Adds to two rows by two columns, from two rows and one column in two words each.
INLINE void add_byte_products(uint top[2][WIDTH], uint bottom[2][WIDTH], int j, uint top0,
                              uint bottom0, uint top1, uint bottom1, uint column0, uint column1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(top[0][j]), "+r"(top[1][j]), "+r"(bottom[0][j]), "+r"(bottom[1][j])
      : "r"(top0), "r"(bottom0), "r"(top1), "r"(bottom1), "r"(column0), "r"(column1));
}

// For each of a vector's lines, word i gets byte i of four of its elements.
INLINE void load_bytes(uint words[4][WIDTH], local const vector* slab, int k) {
  uint at[4][WIDTH];
  UNROLL for (int h = 0; h < 4; ++h) STORE(slab[(k + h / 2 * 8 + h % 2) * PITCH], at[h]);
  UNROLL for (int n = 0; n < 2 * WIDTH; ++n) {
    const int line = n / 2;
    const uint halves = n % 2 == 0 ? 0x5140 : 0x7362;
    const uint first = __byte_perm(at[0][line], at[1][line], halves);
    const uint second = __byte_perm(at[2][line], at[3][line], halves);
    words[n % 2 * 2][line] = __byte_perm(first, second, 0x5410);
    words[n % 2 * 2 + 1][line] = __byte_perm(first, second, 0x7632);
  }
}

INLINE void multiply_slabs(vector sum[SUM_SETS * WIDTH][ACROSS], local const vector* a,
                           local const vector* b) {
  const int lane = get_local_id(0) % 32;
  // The eight items of a column each load one of their warp's eight vectors of b.
  b += lane / 4 % 2 * ITEMS_ACROSS + lane / 8 - lane % 4;
  uint sums[SUM_SETS * WIDTH][ACROSS][WIDTH];
  UNROLL for (int i = 0; i < SUM_SETS * WIDTH * ACROSS; ++i)
      STORE(sum[i / 2][i % 2], sums[i / 2][i % 2]);
  // The four items of a row share out k.
  uint left[2][4][WIDTH];
  uint right[2][4][WIDTH];
  UNROLL for (int h = 0; h < 2; ++h) {
    load_bytes(left[h], a, 16 * h + lane % 4 * 2);
    load_bytes(right[h], b, 16 * h + lane % 4 * 2);
  }
  UNROLL for (int n = 0; n < 4 * 4 * WIDTH * 2; ++n) {
    const int of_a = n / 32;
    const int of_b = n / 8 % 4;
    const int i = n % 2 * 2;
    const int j = n / 2 % WIDTH;
    const int set = (of_a + of_b) * WIDTH;
    if (of_a + of_b >= SUM_SETS) continue;
    add_byte_products(sums[set + i], sums[set + i + 1], j, left[0][of_a][i], left[0][of_a][i + 1],
                      left[1][of_a][i], left[1][of_a][i + 1], right[0][of_b][j], right[1][of_b][j]);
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
