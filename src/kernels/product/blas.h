/* The one door to OpenBLAS. It is loaded on first need and kept to one thread: callers split the work. */
#pragma once

#include "core/dtype.h"
#include "core/error.h"

/* OpenBLAS has a fixed table of work buffers, so no more threads than this may multiply at once. */
enum { BLAS_MAX_CALLERS = 64 };

typedef struct Blas Blas;

/* Element (i, j) is data[i * stride + j], or data[j * stride + i] if transposed. */
typedef struct {
    void *data;
    int64_t stride;
    bool transposed, conjugated;
} BlasMatrix;

static inline BlasMatrix blas_adjoint(BlasMatrix matrix) {
    return (BlasMatrix){matrix.data, matrix.stride, !matrix.transposed, !matrix.conjugated};
}

/* Whether OpenBLAS's 32-bit integers hold this extent or stride. */
static inline bool blas_fits(int64_t extent) {
    return extent <= INT32_MAX;
}

/* For `prepare`: the routines for float32, float64, complex64 or complex128. `largest` bounds every extent and
 * stride that will be passed. NULL, with an unsupported error, if that does not fit or the library is missing or has no
 * room. */
const Blas *blas_open(DType dtype, int64_t largest, GError **error);

/* c = alpha * a * b + beta * c on the calling thread, for a of m x k and b of k x n. A beta of 0 leaves c unread.
 * c is never conjugated. Real dtypes ignore the scalars' imaginary parts. */
void blas_gemm(const Blas *blas, int64_t m, int64_t n, int64_t k, double complex alpha, BlasMatrix a, BlasMatrix b,
               double complex beta, BlasMatrix c);

/* The same for x and y of one column each, without the copy of `a` that blas_gemm makes. Nothing is conjugated or
 * empty. */
void blas_gemv(const Blas *blas, int64_t m, int64_t k, double alpha, BlasMatrix a, BlasMatrix x, double beta,
               BlasMatrix y);

/* The library's configuration and the kernel it chose for this CPU; NULL if it was never loaded. */
const char *blas_description(void);
