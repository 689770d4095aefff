// Element-wise work on a GPU, where every array is one dense, aligned row. Each work item takes a
// vector of SHARE elements.
//
// A GPU computes a vector lane by lane in any case. With a WIDTH of 1, the program is built in half
// the time.
//
// Macros: those of program.h, and Variant::macros().

#include "program.h"

#include "access.h"

#define LANES_OF(type)             \
  union {                          \
    JOIN(STORED(type), SHARE) all; \
    STORED(type) lanes[SHARE];     \
  }
#define VECTOR_IN(type, array) (*(global JOIN(STORED(type), SHARE)*)(array + first))

#define LOAD_LANES(i, type) \
  LANES_OF(type) read##i;   \
  read##i.all = VECTOR_IN(type, in##i);
#define DECLARE_LANES(i, type) LANES_OF(OUT_TYPE##i) written##i;
#define TAKE_LANE(i, type) const COMPUTED(type) input##i = DECODE(type, read##i.lanes[lane]);
#define PUT_LANE(i, type) written##i.lanes[lane] = ENCODE_RESULT(i, type);
#define STORE_LANES(i, type) VECTOR_IN(OUT_TYPE##i, out##i) = written##i.all;

#define READ_ONE(i, type)                    \
  const STORED(type) read##i = in##i[index]; \
  const COMPUTED(type) input##i = DECODE(type, read##i);
#define WRITE_ONE(i, type) out##i[index] = ENCODE_RESULT(i, type);

kernel void elementwise(ulong size OUTPUT_PARAMETERS INPUT_PARAMETERS) {
  const ulong first = get_global_id(0) * SHARE;
  if (first + SHARE <= size) {
    FOR_INPUTS(LOAD_LANES)
    FOR_RESULTS(DECLARE_LANES)
    UNROLL for (int lane = 0; lane < SHARE; ++lane) {
      FOR_INPUTS(TAKE_LANE) COMPUTE FOR_RESULTS(PUT_LANE);
    }
    FOR_RESULTS(STORE_LANES)
  } else {
    ROLLED for (ulong index = first; index < size; ++index) {
      FOR_INPUTS(READ_ONE) COMPUTE FOR_RESULTS(WRITE_ONE);
    }
  }
}
