/* Built for: float32 float64 */
#include "kernels/vector.h"
#include "kernels/window/window_kernels.h"

#include <math.h>

enum {
    MOST_VECTORS = VECTOR_BYTES == 64 ? 4 : 2, /* six rows of them fill most of the registers */
    MOST_ROWS = 8,
    CACHED_WEIGHT_BYTES = 36 << 10 >> (VECTOR_BYTES < 64),
};

static ALWAYS_INLINE Vector larger_or_nan(Vector term, Vector largest) {
#ifdef AVX
    const Vector larger = AVX(max)(term, largest);
#else
    const Vector larger = choose((Mask)(term > largest), term, largest);
#endif
    return choose((Mask)(term != term), term, larger); // NOLINT(misc-redundant-expression)
}

static ALWAYS_INLINE Vector with_term(WindowTerms terms, Vector so_far, const elem *element, int vector,
                                      Vector weight) {
    const Vector x = terms == TERMS_SPREAD_PRODUCTS ? splat(*element) : ((const Vector *)element)[vector];
    return terms == TERMS_SUMS ? larger_or_nan(x + weight, so_far) : multiply_add(x, weight, so_far);
}

static ALWAYS_INLINE Vector merged(WindowTerms terms, Vector a, Vector b) {
    if (terms == TERMS_SUMS)
        return larger_or_nan(a, b);
    return a + b;
}

static ALWAYS_INLINE void fold_block(const WindowFold *fold, int64_t top, WindowTerms terms, int rows, int vectors) {
    Vector folded[MOST_ROWS][MOST_VECTORS];
    const elem *starts[MOST_ROWS];
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++) {
        starts[i] = (const elem *)fold->windows + fold->row_offsets[top + i];
#pragma GCC unroll 4
        for (int j = 0; j < vectors; j++)
            folded[i][j] = splat(terms == TERMS_SUMS ? -INFINITY : 0);
    }
    const Vector *weights = fold->weights;
    for (const int32_t *offset = fold->depth_offsets; offset < fold->depth_offsets + fold->depth; offset++) {
#pragma GCC unroll 8
        for (int i = 0; i < rows; i++)
#pragma GCC unroll 4
            for (int j = 0; j < vectors; j++)
                folded[i][j] = with_term(terms, folded[i][j], starts[i] + *offset, j, weights[j]);
        weights += vectors;
    }
    Vector *results = (Vector *)fold->results + top * vectors;
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 4
        for (int j = 0; j < vectors; j++, results++)
            *results = fold->continues ? merged(terms, folded[i][j], *results) : folded[i][j];
}

/* All the rows meet a stretch of the weights while it is in the first cache. */
static ALWAYS_INLINE void fold_stretches(const WindowFold *whole, WindowTerms terms, int vectors) {
    const int rows = vectors == MOST_VECTORS ? 6 : MOST_ROWS;
    const int64_t stretches = 1 + (whole->depth * vectors * VECTOR_BYTES - 1) / CACHED_WEIGHT_BYTES;
    WindowFold fold = *whole;
    for (int64_t done = 0, left = stretches; left > 0; done += fold.depth, left--) {
        fold.depth = (whole->depth - done) / left;
        fold.depth_offsets = whole->depth_offsets + done;
        fold.weights = (const Vector *)whole->weights + done * vectors;
        for (int64_t top = 0; top < fold.rows; top += rows)
            fold_block(&fold, top, terms, rows, vectors);
        fold.continues = true;
    }
}

static ALWAYS_INLINE void fold_terms(const WindowFold *fold, WindowTerms terms) {
#pragma GCC unroll 4
    for (int vectors = 1; vectors <= MOST_VECTORS; vectors++)
        if (fold->vectors == vectors)
            fold_stretches(fold, terms, vectors);
}

static void fold_spread_products(const WindowFold *fold) {
    fold_terms(fold, TERMS_SPREAD_PRODUCTS);
}

static void fold_products(const WindowFold *fold) {
    fold_terms(fold, TERMS_PRODUCTS);
}

static void fold_sums(const WindowFold *fold) {
    fold_terms(fold, TERMS_SUMS);
}

static void add(void *sums, const void *terms, int64_t vectors) {
    for (int64_t i = 0; i < vectors; i++)
        ((Vector *)sums)[i] += ((const Vector *)terms)[i];
}

static const WindowKernels kernels = {
    LANES,
    MOST_VECTORS,
    {[TERMS_SPREAD_PRODUCTS] = fold_spread_products, [TERMS_PRODUCTS] = fold_products, [TERMS_SUMS] = fold_sums},
    add};
EXPORT_KERNELS(WindowKernels, kernels);
