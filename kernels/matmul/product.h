// What the portable matmul kernels share. They read `operand`s, sum in `real`, and store `result`s.
//
// Macros: REAL and DTYPE for the sums; OPERAND_DTYPE, RESULT_DTYPE and BIAS_DTYPE; WIDENS and
// NARROWS, if the first two of those differ from it; and those of epilogue.h.

#include "dtype.h"

#define LARGER max
#include "real.h"

#define OPERAND STORED(OPERAND_DTYPE)
typedef OPERAND operand;
typedef VECTOR(OPERAND) operands;
typedef STORED(RESULT_DTYPE) result;

// In elements.
typedef struct {
  long offset;
  long batch_stride;
  long row_stride;
  long column_stride;
} Matrix;

// C (m x n) = A (m x k) B (k x n), `batch` times. It mirrors KernelProduct in problem.cpp.
typedef struct {
  long batch;
  long m;
  long n;
  long k;
  Matrix a;
  Matrix b;
  Matrix c;
  Matrix bias;
} Product;

INLINE long element_at(Matrix matrix, long batch, long row, long column) {
  return matrix.offset + batch * matrix.batch_stride + row * matrix.row_stride +
         column * matrix.column_stride;
}

INLINE long divide_up(long value, long divisor) { return (value + divisor - 1) / divisor; }

// How many of `count` terms to add in one chain, before its sum joins the total. Rounding errors
// grow with the length of both, so it is near the root. It is a power of two, and at least 32.
INLINE long chain_length(long count) {
  long length = 32;
  while (2 * length * length < count) length *= 2;
  return length;
}

INLINE vector from_operands(operands value) { return CONVERT(REAL, DECODE(OPERAND_DTYPE, value)); }

// A kernel that only moves data defines MOVES_VECTORS, since a GPU needs their alignment for that.
#ifdef MOVES_VECTORS
#define IS_WHOLE_VECTOR(at, step, count) \
  ((step) == 1 && (count) >= WIDTH && (size_t)(at) % (WIDTH * sizeof *(at)) == 0)
#else
#define IS_WHOLE_VECTOR(at, step, count) false
#endif

// The first `count` lanes from elements `step` apart, and 0 in the rest.
#define DEFINE_LOAD(name, type)                                                 \
  INLINE vector name(global const STORED(type) * from, long step, long count) { \
    VECTOR(STORED(type)) value;                                                 \
    if (IS_WHOLE_VECTOR(from, step, count)) {                                   \
      value = LOAD_ALIGNED(STORED(type), from);                                 \
    } else if (step == 1 && count >= WIDTH) {                                   \
      value = LOAD(from);                                                       \
    } else {                                                                    \
      GATHER(STORED(type), value, from, step, count, 0);                        \
    }                                                                           \
    return CONVERT(REAL, DECODE(type, value));                                  \
  }
DEFINE_LOAD(load_operands, OPERAND_DTYPE)
DEFINE_LOAD(load_results, RESULT_DTYPE)
DEFINE_LOAD(load_bias, BIAS_DTYPE)

#include "matmul/epilogue.h"

// C and the bias from one corner on, and the epilogue's factors.
typedef struct {
  global result* c;
  global const STORED(BIAS_DTYPE) * bias;
  long row_stride;
  long bias_row_stride;
  long bias_column_stride;
  real alpha;
  real beta;
} Output;

#define PRODUCT_PARAMETERS                                                             \
  const Product p, global const operand *a, global const operand *b, global result *c, \
      global const STORED(BIAS_DTYPE) * bias, real alpha, real beta
#define OUTPUT_AT(batch, row, column) output_at(p, c, bias, alpha, beta, batch, row, column)

INLINE Output output_at(Product p, global result* c, global const STORED(BIAS_DTYPE) * bias,
                        real alpha, real beta, long batch, long row, long column) {
  const Output output = {c + element_at(p.c, batch, row, column),
                         bias + element_at(p.bias, batch, row, column),
                         p.c.row_stride,
                         p.bias.row_stride,
                         p.bias.column_stride,
                         alpha,
                         beta};
  return output;
}

// Stores the results of the first `count` sums, which run along a row or `down` a column.
INLINE void finish(vector sum, Output output, int row, int column, bool down, int count) {
  const long step = down ? output.row_stride : 1;
  global result* to = output.c + row * output.row_stride + column;
  vector old = sum;
  vector bias = sum;
  if (ACCUMULATES) old = load_results(to, step, count);
  if (BIASED) {
    bias =
        load_bias(output.bias + row * output.bias_row_stride + column * output.bias_column_stride,
                  down ? output.bias_row_stride : output.bias_column_stride, count);
  }
  const vector value = epilogue(sum, old, bias, output.alpha, output.beta);
  const VECTOR(STORED(RESULT_DTYPE)) stored =
      ENCODE(RESULT_DTYPE, CAST(DTYPE, RESULT_DTYPE, value));
  if (IS_WHOLE_VECTOR(to, step, count)) {
#if WIDTH == 4 && IS_HALF(RESULT_DTYPE)
    *(global ulong*)to = as_ulong(stored);  // NVVM would store these lane by lane.
#else
    STORE_ALIGNED(STORED(RESULT_DTYPE), stored, to);
#endif
  } else if (WIDTH > 4 && step == 1 && count >= WIDTH) {
    STORE(stored, to);
  } else {
    SCATTER(result, stored, to, step, count);
  }
}
