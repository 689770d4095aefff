// Transposes WIDTH x WIDTH elements in a CPU's registers. Include vector.h first.

// Sets `block`, an array of the type `Vector`, to the columns of the rows at `from`. Each round
// moves one bit of the lane's number into the row's.
#define LOAD_TURNED(Vector, block, from, stride)                                        \
  do {                                                                                  \
    UNROLL for (int i_ = 0; i_ < WIDTH; ++i_) block[i_] = LOAD((from) + i_ * (stride)); \
    UNROLL for (int round = 1; round < WIDTH; round *= 2) {                             \
      Vector next[WIDTH];                                                               \
      UNROLL for (int i = 0; i < WIDTH / 2; ++i) {                                      \
        next[i] = (Vector)(block[2 * i].even, block[2 * i + 1].even);                   \
        next[i + WIDTH / 2] = (Vector)(block[2 * i].odd, block[2 * i + 1].odd);         \
      }                                                                                 \
      UNROLL for (int i = 0; i < WIDTH; ++i) block[i] = next[i];                        \
    }                                                                                   \
  } while (0)
