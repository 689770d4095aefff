// What the portable matmul kernels share.

#include "real.h"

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
} Product;

INLINE long element_at(Matrix matrix, long batch, long row, long column) {
  return matrix.offset + batch * matrix.batch_stride + row * matrix.row_stride +
         column * matrix.column_stride;
}

INLINE long divide_up(long value, long divisor) { return (value + divisor - 1) / divisor; }
