// Where the elements of ARRAYS arrays of one shape lie. Layout::argument() writes it.
// Include vector.h first.

// A row runs along the last axis. Offsets and strides count elements.
typedef struct {
  long rows;
  long shape[RANK];
  long offsets[ARRAYS];
  long strides[ARRAYS][RANK];
} Layout;

// Sets `start` to the index of a row's first element in each array.
INLINE void locate_row(long* start, const Layout* layout, ulong row) {
  UNROLL for (int array = 0; array < ARRAYS; ++array) start[array] = layout->offsets[array];
  UNROLL for (int axis = RANK - 2; axis >= 0; --axis) {
    const ulong rest = axis == 0 ? 0 : row / layout->shape[axis];
    const long index = row - rest * layout->shape[axis];
    UNROLL for (int array = 0; array < ARRAYS; ++array) {
      start[array] += index * layout->strides[array][axis];
    }
    row = rest;
  }
}
