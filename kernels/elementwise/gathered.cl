// Element-wise work on a GPU, for arrays that are not all flat. A work item takes WIDTH elements in
// C order, in one of three ways:
//
//   IN_ROWS       Rows are made of whole vectors, so its lanes lie along one.
//   INTERLEAVED   A group's items take turns along the elements, so that neighbouring items reach
//                 neighbouring elements. Each lane is found apart.
//   otherwise     Its lanes run on across the ends of rows. An ALIGNED array lies in that order and
//                 moves as vectors, and in the others each lane is found apart.
//
// If TILED is not 0, an operand is stored along the axis before that one. A group then takes a tile
// of 8 vectors across, and 16 neighbouring items go down it, so that they share what they load.
//
// Other macros: those of program.h and places.h, and Variant::macros().

#include "program.h"

#include "access.h"
#include "layout.h"
#include "places.h"

#define IS_IN_ORDER(access) (access == ALIGNED && !IN_ROWS)
#define PLACE(array, access, lane)                                                                 \
  (layout.offsets[array] + (IS_IN_ORDER(access) ? numbers[lane]                                    \
                            : IN_ROWS                                                              \
                                ? places[0][array] + lane * (Place)layout.strides[array][RANK - 1] \
                                : places[lane][array]))

#define READ(i, type)                                                             \
  VECTOR(STORED(type)) read##i;                                                   \
  if (IN_ACCESS##i == REPEATED) {                                                 \
    read##i = SPLAT(STORED(type), in##i[PLACE(RESULTS + i, REPEATED, 0)]);        \
  } else if (IN_ACCESS##i == ALIGNED && whole) {                                  \
    read##i = LOAD_ALIGNED(STORED(type), in##i + PLACE(RESULTS + i, ALIGNED, 0)); \
  } else {                                                                        \
    STORED(type) lanes[WIDTH];                                                    \
    UNROLL for (int lane = 0; lane < WIDTH; ++lane) {                             \
      lanes[lane] = in##i[PLACE(RESULTS + i, IN_ACCESS##i, lane)];                \
    }                                                                             \
    read##i = LOAD(lanes);                                                        \
  }                                                                               \
  const VALUES(type) input##i = DECODE(type, read##i);

#define WRITE(i, type)                                                                         \
  const VECTOR(STORED(OUT_TYPE##i)) written##i = ENCODE_RESULT(i, type);                       \
  if (OUT_ACCESS##i == ALIGNED && whole) {                                                     \
    STORE_ALIGNED(STORED(OUT_TYPE##i), written##i, out##i + PLACE(i, ALIGNED, 0));             \
  } else {                                                                                     \
    STORED(OUT_TYPE##i) lanes[WIDTH];                                                          \
    STORE(written##i, lanes);                                                                  \
    UNROLL for (int lane = 0; lane < WIDTH; ++lane) {                                          \
      if (IN_ROWS || lane * apart < left) out##i[PLACE(i, OUT_ACCESS##i, lane)] = lanes[lane]; \
    }                                                                                          \
  }

kernel void elementwise(const Layout layout OUTPUT_PARAMETERS INPUT_PARAMETERS) {
  const Place item = get_local_id(0);
  const Place apart = INTERLEAVED ? get_local_size(0) : 1;
#if TILED
  Place period = 1;
  UNROLL for (int axis = TILED; axis < RANK; ++axis) period *= size_of_axis(&layout, axis);
  const Place tiles_across = (period + 8 * WIDTH - 1) / (8 * WIDTH);
  const Place down = (Place)get_group_id(0) / tiles_across;
  const Place height = get_local_size(0) / 8;
  const int run_bits = min(4, 31 - clz((int)height));
  const Place line =
      down * height + (item >> (run_bits + 3) << run_bits) + (item & ((1 << run_bits) - 1));
  const Place column =
      (((Place)get_group_id(0) - down * tiles_across) * 8 + (item >> run_bits) % 8) * WIDTH;
  if ((long)line * period >= element_count(&layout)) return;
  // A line has the vectors that start in it, so an ALIGNED array's stay aligned.
  const Place first = (line * period + WIDTH - 1) / WIDTH * WIDTH + column;
  if (first >= (line + 1) * period) return;
  const Place left = element_count(&layout) - first;
#else
  const Place first =
      (Place)(get_group_id(0) * get_local_size(0)) * WIDTH + item * (INTERLEAVED ? 1 : WIDTH);
  const Place left = element_count(&layout) - first;
#endif
  if (left <= 0) return;
  const bool whole = IN_ROWS || left >= WIDTH;

  // Lanes past the end read the last element again.
  Place numbers[WIDTH];
  Place places[WIDTH][ARRAYS];
  UNROLL for (int lane = 0; lane < (IN_ROWS ? 1 : WIDTH); ++lane) {
    numbers[lane] = first + min(lane * apart, left - 1);
    locate_element(places[lane], &layout, numbers[lane]);
  }
  FOR_INPUTS(READ) COMPUTE FOR_RESULTS(WRITE)
}
