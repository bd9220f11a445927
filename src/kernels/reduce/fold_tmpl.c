/* Built for: int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64 complex64 complex128 */
#include "kernels/kernel_tmpl.h"

#include "kernels/reduce/fold.h"
#include "platform/cache.h"

#ifndef ELEM_IS_COMPLEX
#include "kernels/formula/extremes.h"
#endif

#include <math.h>

/* Running results along a row. They do not depend on VECTOR_BYTES, so neither do the bits. */
enum { LANES = ELEM_BYTES <= 4 ? 32 : 16, FEW_LANES = FOLD_SHORTEST_ROW };

enum { LONG_ROW = FOLD_STREAMS * LANES, SHORT_ROW_BATCH = 32, PREFETCH_BYTES = 2048 };

/* What arithmetic is done in: integers wrap. */
#if defined(ELEM_IS_FLOAT) || defined(ELEM_IS_COMPLEX)
typedef elem operand;
#elif ELEM_BYTES == 8
typedef uint64_t operand;
#else
typedef uint32_t operand;
#endif

typedef elem Combine(elem x, elem y);

typedef struct {
    Combine *any;
    Combine *numbers; /* for a maximum or minimum: a quicker one, which gives y if either is NaN */
    Combine *signs;   /* for floats: gathers the sign of the result, which `numbers` may get wrong for a zero */
} Combiner;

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

/* FOLD_WAYS terms. Only the first of each pair needs a test for NaN, and one comparison tests two. */
static ALWAYS_INLINE elem ways_of(Combiner combine, const elem *x, int64_t pitch) {
#ifdef ELEM_IS_FLOAT
    if (combine.numbers) {
        elem a = combine.numbers(x[0], x[pitch]), b = combine.numbers(x[2 * pitch], x[3 * pitch]);
        elem c = combine.numbers(x[4 * pitch], x[5 * pitch]), d = combine.numbers(x[6 * pitch], x[7 * pitch]);
        elem left = combine.numbers(a, b), result = combine.numbers(left, combine.numbers(c, d));
        bool lost_nan = isunordered(x[0], x[2 * pitch]) | isunordered(x[4 * pitch], x[6 * pitch]) | isunordered(a, c) |
                        isunordered(left, left);
        return with_sign(lost_nan ? NAN : result, tree_of(combine.signs, x, pitch));
    }
#endif
    return tree_of(combine.any, x, pitch);
}

static ALWAYS_INLINE void two_rows(Combiner combine, elem *to, const elem *x, const elem *y, int64_t width) {
#pragma omp simd
    for (int64_t i = 0; i < width; i++)
        to[i] = combine.any(x[i], y[i]);
}

static ALWAYS_INLINE void many_rows(Combiner combine, elem *to, const elem *x, int64_t pitch, int64_t width) {
#pragma omp simd
    for (int64_t i = 0; i < width; i++)
        to[i] = ways_of(combine, x + i, pitch);
}

/* Halves the lanes, and takes in that many more terms if they are left. */
static ALWAYS_INLINE const elem *halve(Combiner combine, elem *lanes, int half, const elem *x, const elem *end) {
    if (half == 0)
        return x;
    two_rows(combine, lanes, lanes, lanes + half, half);
    if (end - x < half)
        return x;
    two_rows(combine, lanes, lanes, x, half);
    return x + half;
}

/* Takes in the fewer than LANES terms that are left. */
static ALWAYS_INLINE elem finish_row(Combiner combine, elem *lanes, const elem *x, const elem *end) {
    x = halve(combine, lanes, LANES / 2, x, end);
    x = halve(combine, lanes, LANES / 4, x, end);
    x = halve(combine, lanes, LANES / 8, x, end);
    x = halve(combine, lanes, LANES / 16, x, end);
    halve(combine, lanes, LANES / 32, x, end);
    return lanes[0];
}

/* One result for each of FOLD_STREAMS runs of at least LANES terms, which start `gap` apart. */
static ALWAYS_INLINE void fold_streams(Combiner combine, elem *results, const elem *x, int64_t gap, int64_t width) {
    enum { STEP = FOLD_WAYS * LANES };
    elem lanes[FOLD_STREAMS][LANES];
    int64_t at = LANES;
    /* A memcpy would store in halves of a vector, which the loads that follow must wait for. */
    for (int s = 0; s < FOLD_STREAMS; s++)
#pragma GCC unroll 32
        for (int i = 0; i < LANES; i++)
            lanes[s][i] = x[s * gap + i];
    /* A maximum or minimum may take terms twice, so its last step can end with the row. */
    const int64_t least_step = combine.numbers && width >= STEP ? 1 : STEP;
    for (; width - at >= least_step; at += STEP) {
        at = MIN(at, width - STEP);
#pragma GCC unroll 1
        for (int s = 0; s < FOLD_STREAMS; s++) {
            /* A step reads its lines out of order, which hides the stream from the hardware. */
            cache_prefetch(x + s * gap + at + STEP, 0, STEP * sizeof *x);
#pragma omp simd
            for (int i = 0; i < LANES; i++)
                lanes[s][i] = combine.any(lanes[s][i], ways_of(combine, x + s * gap + at + i, LANES));
        }
    }
    for (; width - at >= LANES; at += LANES)
        for (int s = 0; s < FOLD_STREAMS; s++)
            two_rows(combine, lanes[s], lanes[s], x + s * gap + at, LANES);
#pragma GCC unroll 1
    for (int s = 0; s < FOLD_STREAMS; s++)
        results[s] = finish_row(combine, lanes[s], x + s * gap + at, x + s * gap + width);
}

/* The streams are distant rows, or else the pieces of one. */
static ALWAYS_INLINE void long_rows(Combiner combine, elem *to, const elem *x, int64_t pitch, int64_t rows,
                                    int64_t width) {
    const int64_t share = rows / FOLD_STREAMS, piece = width / FOLD_STREAMS;
    elem results[FOLD_STREAMS];
    for (int64_t row = 0; row < share; row++) {
        fold_streams(combine, results, x + row * pitch, share * pitch, width);
        for (int s = 0; s < FOLD_STREAMS; s++)
            to[row + s * share] = results[s];
    }
    for (int64_t row = share * FOLD_STREAMS; row < rows; row++) {
        fold_streams(combine, results, x + row * pitch, piece, piece);
        for (int64_t i = piece * FOLD_STREAMS; i < width; i++)
            results[i % FOLD_STREAMS] = combine.any(results[i % FOLD_STREAMS], x[row * pitch + i]);
        to[row] = combine.any(combine.any(results[0], results[1]), combine.any(results[2], results[3]));
    }
}

/* Leaves FEW_LANES results. The odd terms come from a load that ends with the row, whose other lanes are passed over.
 */
static ALWAYS_INLINE void narrow_row(Combiner combine, elem *restrict to, const elem *restrict x, int width) {
    const int passed = FEW_LANES - width % FEW_LANES;
#pragma omp simd
    for (int i = 0; i < FEW_LANES; i++) {
        elem kept = x[i], taken = combine.any(kept, x[width - FEW_LANES + i]);
        to[i] = (elem)(i < passed ? kept : taken);
    }
    for (int at = FEW_LANES; at + FEW_LANES <= width; at += FEW_LANES)
        two_rows(combine, to, to, x + at, FEW_LANES);
}

static ALWAYS_INLINE void pair_neighbours(Combiner combine, elem *restrict to, const elem *restrict x, int64_t count) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        to[i] = combine.any(x[2 * i], x[2 * i + 1]);
}

/* Folding across a register is slow, so a batch of rows shares that work. */
static ALWAYS_INLINE void short_rows(Combiner combine, elem *to, const elem *x, int64_t pitch, int64_t rows,
                                     int width) {
    for (int64_t first = 0; first < rows; first += SHORT_ROW_BATCH) {
        const int64_t count = MIN(SHORT_ROW_BATCH, rows - first);
        elem lanes[SHORT_ROW_BATCH * FEW_LANES], halves[SHORT_ROW_BATCH * FEW_LANES / 2];
        for (int64_t row = 0; row < count; row++) {
            __builtin_prefetch((const char *)(x + (first + row) * pitch) + PREFETCH_BYTES);
            narrow_row(combine, lanes + row * FEW_LANES, x + (first + row) * pitch, width);
        }
        pair_neighbours(combine, halves, lanes, 4 * count);
        pair_neighbours(combine, lanes, halves, 2 * count);
        pair_neighbours(combine, to + first, lanes, count);
    }
}

static ALWAYS_INLINE void each_row(Combiner combine, elem *to, const elem *x, int64_t pitch, int64_t rows,
                                   int64_t width) {
    if (width < LONG_ROW)
        short_rows(combine, to, x, pitch, rows, (int)width);
    else
        long_rows(combine, to, x, pitch, rows, width);
}

static void add_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows((Combiner){.any = add_of}, to, first, second, width);
}
static void add_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows((Combiner){.any = add_of}, to, from, pitch, width);
}
static void add_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row((Combiner){.any = add_of}, to, from, pitch, rows, width);
}

static void mul_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows((Combiner){.any = mul_of}, to, first, second, width);
}
static void mul_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows((Combiner){.any = mul_of}, to, from, pitch, width);
}
static void mul_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row((Combiner){.any = mul_of}, to, from, pitch, rows, width);
}

#ifndef ELEM_IS_COMPLEX
#ifdef ELEM_IS_FLOAT
static const Combiner maximum = {max_of, larger, common_bits};
static const Combiner minimum = {min_of, smaller, joined_bits};
#else
static const Combiner maximum = {.any = max_of, .numbers = larger}, minimum = {.any = min_of, .numbers = smaller};
#endif

static void max_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows(maximum, to, first, second, width);
}
static void max_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows(maximum, to, from, pitch, width);
}
static void max_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row(maximum, to, from, pitch, rows, width);
}

static void min_two(void *to, const void *first, const void *second, int64_t width) {
    two_rows(minimum, to, first, second, width);
}
static void min_many(void *to, const void *from, int64_t pitch, int64_t width) {
    many_rows(minimum, to, from, pitch, width);
}
static void min_each(void *to, const void *from, int64_t pitch, int64_t rows, int64_t width) {
    each_row(minimum, to, from, pitch, rows, width);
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
