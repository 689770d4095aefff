// Gathers on a CPU, with the layout and macros of take.cl. ROW_BYTES is the size of a row, or 0 if
// only the layout has it.

#include "dtype.h"

#define ARRAYS 3
#include "layout.h"

#include "query/index.h"

// Nearly every index is neither negative nor too large, which one comparison shows.
#if NATIVE_CPU
#define IS_PLAIN(index) __builtin_expect((ulong)(index) < (ulong)bounds.size, 1)
#else
#define IS_PLAIN(index) ((ulong)(index) < (ulong)bounds.size)
#endif
#define CHECKED(index) (IS_PLAIN(index) ? (long)(index) : checked_index(index, bounds, faults))

INLINE ulong largest_of_four(const long* x) {
  return max(max((ulong)x[0], (ulong)x[1]), max((ulong)x[2], (ulong)x[3]));
}

// Loads four indices, counted from the start, and tells whether all are in range.
INLINE bool load_in_range(long* given, global const Index* indices, Bounds bounds) {
  UNROLL for (int i = 0; i < 4; ++i) given[i] = indices[i];
  if (IS_PLAIN(largest_of_four(given))) return true;
  UNROLL for (int i = 0; i < 4; ++i) given[i] = wrapped_index(indices[i], bounds);
  return IS_PLAIN(largest_of_four(given));
}

// The two ways below take `count` neighbouring rows, which are too short to pay for the kernel's
// own set-up. The pointers are at the first of them.
#define ROW_AXIS (RANK > 1 ? RANK - 2 : 0)
#define ROW_OF(array, row) ((row) * layout->strides[array][ROW_AXIS])

#if NATIVE_CPU
// The last piece steps back, so none is partial.
#define COPY_IN_PIECES(piece)                                        \
  if (size >= piece) {                                               \
    ROLLED for (long at = 0; at < size - piece; at += piece) {       \
      __builtin_memcpy(to + at, from + at, piece);                   \
    }                                                                \
    __builtin_memcpy(to + size - piece, from + size - piece, piece); \
    return;                                                          \
  }
#else
#define COPY_IN_PIECES(piece)
#endif

INLINE void copy_bytes(global uchar* to, global const uchar* from, long size) {
  COPY_IN_PIECES(64);
  COPY_IN_PIECES(16);
  COPY_IN_PIECES(8);
  COPY_IN_PIECES(4);
  COPY_IN_PIECES(2);
  for (long at = 0; at < size; ++at) to[at] = from[at];
}

// Each row is dense, and has one index.
INLINE void take_rows(const Layout* layout, long count, global REAL* y, global const Index* indices,
                      global const REAL* x, Bounds bounds, long stride, global long* faults) {
  const long length = layout->shape[RANK - 1];
  const long size = ROW_BYTES != 0 ? ROW_BYTES : length * sizeof(REAL);
  // The hardware cannot guess which rows come next, and a large source is not in the cache.
  // For the shortest rows, the core runs far enough ahead by itself.
  const long lead = ROW_BYTES != 0 || bounds.size * size < 1 << 20 ? 0 : size > 256 ? 4 : 16;
  long row = 0;
  if (ROW_BYTES != 0 && ROW_OF(0, 1) * sizeof(REAL) == ROW_BYTES && ROW_OF(1, 1) == 1 &&
      ROW_OF(2, 1) == 0) {
    for (; row + 4 <= count; row += 4) {
      long given[4];
      if (!load_in_range(given, indices + row, bounds)) break;
      UNROLL for (int i = 0; i < 4; ++i) {
        copy_bytes((global uchar*)y + (row + i) * ROW_BYTES,
                   (global const uchar*)(x + given[i] * stride), ROW_BYTES);
      }
    }
  }
  for (; row < count; ++row) {
    if (lead != 0 && row + lead < count) {
      const long coming = wrapped_index(indices[ROW_OF(1, row + lead)], bounds);
      global const uchar* next = (global const uchar*)(x + ROW_OF(2, row + lead) + coming * stride);
      ROLLED for (long at = 0; at < min(size, 1024L); at += 64) PREFETCH(next + at);
    }
    const long index = CHECKED(indices[ROW_OF(1, row)]);
    global REAL* to = y + ROW_OF(0, row);
    if (index != bounds.size) {
      copy_bytes((global uchar*)to, (global const uchar*)(x + ROW_OF(2, row) + index * stride),
                 size);
    } else {
      ROLLED for (long column = 0; column < length; ++column) to[column] = 0;
    }
  }
}

// All rows have the same few indices. A few rows at a time stay in the cache between columns.
INLINE void take_columns(const Layout* layout, long count, global REAL* y,
                         global const Index* indices, global const REAL* x, Bounds bounds,
                         long stride, global long* faults) {
  for (long top = 0; top < count; top += 64) {
    for (long column = 0; column < layout->shape[RANK - 1]; ++column) {
      const long index =
          checked_index(indices[column * layout->strides[1][RANK - 1]], bounds, faults);
      global REAL* to = y + column * layout->strides[0][RANK - 1];
      global const REAL* from = x + index * stride + column * layout->strides[2][RANK - 1];
      ROLLED for (long row = top; row < min(top + 64, count); ++row) {
        to[ROW_OF(0, row)] = index != bounds.size ? from[ROW_OF(2, row)] : 0;
      }
    }
  }
}

// An item takes `share` consecutive elements.
kernel void take(const Layout layout, global REAL* y, global const Index* indices,
                 global const REAL* x, const Bounds bounds, long stride, long share,
                 global long* faults) {
  const long length = layout.shape[RANK - 1];
  const long y_step = layout.strides[0][RANK - 1];
  const long index_step = layout.strides[1][RANK - 1];
  const long x_step = layout.strides[2][RANK - 1];
  const ulong first = get_global_id(0) * (ulong)share;
  long row = RANK == 1 ? 0 : first / (ulong)length;
  long column = first - row * length;
  MAP_CONSTANTS();

  const bool by_rows = SAME_INDEX && x_step == 1 && y_step == 1 && length <= share / 8;
  const bool by_columns = !SAME_INDEX && layout.strides[1][ROW_AXIS] == 0 && length <= 6;
  if (RANK > 1 && (by_rows || by_columns)) {
    // The item has the rows that start in its share.
    const long bottom = min((long)(first + share + length - 1) / length, layout.rows);
    for (row += column != 0; row < bottom;) {
      long start[ARRAYS];
      locate_row(start, &layout, row);
      const long count = min(bottom - row, layout.shape[ROW_AXIS] - row % layout.shape[ROW_AXIS]);
      if (SAME_INDEX) {
        take_rows(&layout, count, y + start[0], indices + start[1], x + start[2], bounds, stride,
                  faults);
      } else {
        take_columns(&layout, count, y + start[0], indices + start[1], x + start[2], bounds, stride,
                     faults);
      }
      row += count;
    }
    return;
  }

  for (long left = share; left > 0 && row < layout.rows; ++row, column = 0) {
    long start[ARRAYS];
    locate_row(start, &layout, row);
    const long end = min(length, column + left);
    left -= end - column;
    global const Index* const row_indices = indices + start[1];
    global const REAL* const from = x + start[2];
    global REAL* const to = y + start[0];
    if (!SAME_INDEX && x_step == 0 && y_step == 1 && index_step == 1) {
      for (; column + 4 <= end; column += 4) {
        long given[4];
        if (!load_in_range(given, row_indices + column, bounds)) break;
        UNROLL for (int i = 0; i < 4; ++i) to[column + i] = from[given[i] * stride];
      }
    }
    const long common_index = SAME_INDEX ? CHECKED(row_indices[0]) : bounds.size;
    for (; common_index != bounds.size && column < end; column += WIDTH) {
      STORE_ALIGNED(REAL, LOAD_ALIGNED(REAL, from + common_index * stride + column * x_step),
                    to + column * y_step);
    }
    for (; column < end; column += WIDTH) {
      const long index = SAME_INDEX ? bounds.size : CHECKED(row_indices[column * index_step]);
      VECTOR(REAL) value = SPLAT(REAL, 0);
      if (index != bounds.size) value = LOAD_ALIGNED(REAL, from + index * stride + column * x_step);
      STORE_ALIGNED(REAL, value, to + column * y_step);
    }
  }
}
