/* Built for: int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64 complex64 complex128 */
#include "ops/kernel_tmpl.h"

#include "ops/engines/reduce/fold.h"

#include <math.h>

/* Running results along a row. They do not depend on VECTOR_BYTES, so neither do the bits. */
enum { LANES = ELEM_BYTES <= 4 ? FOLD_SHORTEST_ROW : FOLD_SHORTEST_ROW / 2, PREFETCH_BYTES = 4096 };

/* What arithmetic is done in: integers wrap. */
#if defined(ELEM_IS_FLOAT) || defined(ELEM_IS_COMPLEX)
typedef elem operand;
#elif ELEM_BYTES == 8
typedef uint64_t operand;
#else
typedef uint32_t operand;
#endif

typedef elem Combine(elem x, elem y);

static ALWAYS_INLINE elem add_of(elem x, elem y) {
    return (elem)((operand)x + (operand)y);
}

static ALWAYS_INLINE elem mul_of(elem x, elem y) {
#ifdef ELEM_IS_COMPLEX
    component a = (component)creal(x), b = (component)cimag(x), c = (component)creal(y), d = (component)cimag(y);
    return __builtin_complex(a * c - b * d, a * d + b * c);
#else
    return (elem)((operand)x * (operand)y);
#endif
}

static ALWAYS_INLINE elem tree_of(Combine *combine, const elem *x, int64_t pitch) {
    return combine(combine(combine(x[0], x[pitch]), combine(x[2 * pitch], x[3 * pitch])),
                   combine(combine(x[4 * pitch], x[5 * pitch]), combine(x[6 * pitch], x[7 * pitch])));
}

static ALWAYS_INLINE void two_rows(Combine *combine, elem *to, const elem *x, const elem *y, int64_t width) {
#pragma omp simd
    for (int64_t i = 0; i < width; i++)
        to[i] = combine(x[i], y[i]);
}

static ALWAYS_INLINE void many_rows(Combine *combine, elem *to, const elem *x, int64_t pitch, int64_t width) {
#pragma omp simd
    for (int64_t i = 0; i < width; i++)
        to[i] = tree_of(combine, x + i, pitch);
}

/* Halves the lanes, and takes in that many more terms if they are left. */
static ALWAYS_INLINE const elem *halve(Combine *combine, elem *lanes, int half, const elem *x, const elem *end) {
    if (half == 0)
        return x;
    two_rows(combine, lanes, lanes, lanes + half, half);
    if (end - x < half)
        return x;
    two_rows(combine, lanes, lanes, x, half);
    return x + half;
}

static ALWAYS_INLINE elem row_of(Combine *combine, const elem *x, const elem *end) {
    enum { STEP = FOLD_WAYS * LANES };
    elem lanes[LANES];
    /* A memcpy would store in halves of a vector, which the loads that follow must wait for. */
#pragma GCC unroll 32
    for (int i = 0; i < LANES; i++)
        lanes[i] = x[i];
    for (x += LANES; end - x >= STEP; x += STEP) {
        for (int byte = 0; byte < STEP * ELEM_BYTES; byte += 64)
            __builtin_prefetch((const char *)x + PREFETCH_BYTES + byte);
#pragma omp simd
        for (int i = 0; i < LANES; i++)
            lanes[i] = combine(lanes[i], tree_of(combine, x + i, LANES));
    }
    for (; end - x >= LANES; x += LANES)
        two_rows(combine, lanes, lanes, x, LANES);
    x = halve(combine, lanes, LANES / 2, x, end);
    x = halve(combine, lanes, LANES / 4, x, end);
    x = halve(combine, lanes, LANES / 8, x, end);
    x = halve(combine, lanes, LANES / 16, x, end);
    halve(combine, lanes, LANES / 32, x, end);
    return lanes[0];
}

static ALWAYS_INLINE void each_row(Combine *combine, elem *to, const elem *x, int64_t pitch, int64_t rows,
                                   int64_t width) {
    for (int64_t row = 0; row < rows; row++)
        to[row] = row_of(combine, x + row * pitch, x + row * pitch + width);
}

static void add_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows(add_of, to, first, second, width);
}
static void add_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows(add_of, to, from, pitch, width);
}
static void add_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row(add_of, to, from, pitch, rows, width);
}

static void mul_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows(mul_of, to, first, second, width);
}
static void mul_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows(mul_of, to, from, pitch, width);
}
static void mul_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row(mul_of, to, from, pitch, rows, width);
}

#ifndef ELEM_IS_COMPLEX
/* `chosen` is y if either is NaN. */
static ALWAYS_INLINE elem passing_nan(G_GNUC_UNUSED elem x, elem chosen) {
#ifdef ELEM_IS_FLOAT
    return isnan(x) ? x : chosen;
#else
    return chosen;
#endif
}

static ALWAYS_INLINE elem max_of(elem x, elem y) {
    return passing_nan(x, (elem)(x > y ? x : y));
}

static ALWAYS_INLINE elem min_of(elem x, elem y) {
    return passing_nan(x, (elem)(x < y ? x : y));
}

static void max_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows(max_of, to, first, second, width);
}
static void max_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows(max_of, to, from, pitch, width);
}
static void max_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row(max_of, to, from, pitch, rows, width);
}

static void min_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows(min_of, to, first, second, width);
}
static void min_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows(min_of, to, from, pitch, width);
}
static void min_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row(min_of, to, from, pitch, rows, width);
}
#endif

static const FoldKernels kernels = {{
    [PRIMITIVE_ADD] = {add_two, add_many, add_each},
    [PRIMITIVE_MUL] = {mul_two, mul_many, mul_each},
#ifndef ELEM_IS_COMPLEX
    [PRIMITIVE_MAX] = {max_two, max_many, max_each},
    [PRIMITIVE_MIN] = {min_two, min_many, min_each},
#endif
}};
EXPORT_KERNELS(FoldKernels, kernels);
