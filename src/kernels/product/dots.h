/* For product_tmpl.c: a matrix product as dot products, whose vectors run along the depth.
 *
 * Everything here counts components. A complex column of b becomes two real ones, (re, -im) and (im, re), whose dot
 * products with a row of a are the two parts of an element of d. */
#pragma once

#include "kernels/product/partial.h"
#include "kernels/product/product.h"

enum {
    DOT_ROWS = 4,
    DOT_COLUMNS = 4,
    DOT_SUMS = 8, /* vectors that are summed side by side */
    DOT_DEPTH = 128 * LANES,
    MOST_DOT_COLUMNS = 16,
};

/* Some of the depth, of a few rows of a and columns of b. Beyond an edge, they repeat the last one. */
typedef struct {
    const component *a[DOT_ROWS], *b[DOT_COLUMNS];
    component *d;
    int64_t rows, columns, depth;
    bool accumulates;
} Dots;

/* The factor keeps narrow integers from being promoted to int, which could overflow. */
static ALWAYS_INLINE component times(component x, component y) {
    return (component)(1U * x * y);
}

static ALWAYS_INLINE int64_t result_offset(BlasMatrix d, int64_t row, int64_t column) {
    return d.transposed ? (column / PARTS * d.stride + row) * PARTS + column % PARTS : row * d.stride * PARTS + column;
}

static ALWAYS_INLINE Vector add_products(const Dots *dots, int dot, int columns, int64_t k, Vector sum) {
    return multiply_add(*(const Unaligned *)(dots->a[dot / columns] + k),
                        *(const Unaligned *)(dots->b[dot % columns] + k), sum);
}

/* Where the dots are few, each is summed several ways, so that no addition waits for the one before. Without masked
 * moves the depth fills a vector at least, so the last vector can end with it. */
static ALWAYS_INLINE void multiply_dots(const Product *product, const Dots *dots, int rows, int columns) {
    const int count = rows * columns;
    const int64_t step = (int64_t)DOT_SUMS / count * LANES;
    Vector sums[DOT_SUMS] = {0};
    int64_t k = 0;
    for (; k + step <= dots->depth; k += step) {
#pragma GCC unroll 8
        for (int n = 0; n < DOT_SUMS; n++)
            sums[n] = add_products(dots, n % count, columns, k + (int64_t)(n / count) * LANES, sums[n]);
    }
#pragma GCC unroll 8
    for (int n = DOT_SUMS - 1; n >= count; n--) {
        sums[n - count] += sums[n];
    }
    for (; k + LANES <= dots->depth; k += LANES) {
#pragma GCC unroll 8
        for (int n = 0; n < count; n++)
            sums[n] = add_products(dots, n, columns, k, sums[n]);
    }
    if (HAS_MASKED_MOVES && k < dots->depth) {
#pragma GCC unroll 8
        for (int n = 0; n < count; n++)
            sums[n] = multiply_add(load_few(dots->a[n / columns] + k, dots->depth - k),
                                   load_few(dots->b[n % columns] + k, dots->depth - k), sums[n]);
    } else if (k < dots->depth) {
#pragma GCC unroll 8
        for (int n = 0; n < count; n++)
            sums[n] += (Vector)((Mask)add_products(dots, n, columns, dots->depth - LANES, (Vector){0}) &
                                last_lanes(dots->depth - k));
    }
#pragma GCC unroll 8
    for (int n = 0; n < count; n++) {
        int i = n / columns, j = n % columns;
        if (i >= dots->rows || j >= dots->columns)
            continue;
        component sum = sum_lanes(sums[n]), *d = dots->d + result_offset(product->d, i, j);
        *d = times(sum, (component)product->scale) + (dots->accumulates ? *d : 0);
    }
}

static ALWAYS_INLINE void gather_column(component packed[][DOT_DEPTH], const component *from, int64_t down,
                                        int64_t depth, const Product *product) {
    if (PARTS == 1 || down != PARTS)
#pragma GCC unroll 4
        for (int64_t k = 0; k < depth; k += PARTS)
            memcpy(packed[0] + k, from + k / PARTS * down, sizeof(elem));
    else
        memcpy(packed[0], from, (size_t)depth * sizeof(component));
    if (PARTS == 1)
        return;
    for (int64_t k = depth; k % LANES; k++)
        packed[0][k] = 0;
    for (int64_t k = 0; k < depth; k += LANES) {
        Vector values = *(Vector *)(packed[0] + k);
        if (product->b.conjugated)
            values = conjugates(values);
        /* The imaginary parts of a conjugated `a` count the other way. */
        *(Vector *)(packed[0] + k) = product->a.conjugated ? values : conjugates(values);
        *(Vector *)(packed[1] + k) = product->a.conjugated ? conjugates(swap_parts(values)) : swap_parts(values);
    }
}

/* Points `dots` at the columns of b from `left`, in place if they lie as dot products need them. */
static ALWAYS_INLINE void find_columns(Dots *dots, const Product *product, int64_t left, int64_t first,
                                       component packed[DOT_COLUMNS][DOT_DEPTH]) {
    const BlasMatrix b = product->b;
    const int64_t down = (b.transposed ? 1 : b.stride) * PARTS, across = b.transposed ? b.stride : 1;
    const component *start = (const component *)b.data + first / PARTS * down + left * across;
    const bool in_place = PARTS == 1 && down == 1;
    for (int64_t j = 0; !in_place && j < dots->columns; j += PARTS)
        gather_column(packed + j, start + j * across, down, dots->depth, product);
    for (int64_t j = 0; j < DOT_COLUMNS; j++) {
        int64_t column = MIN(j, dots->columns - 1);
        dots->b[j] = in_place ? start + column * across : packed[column];
    }
}

/* Every row of a, `rows` at a time, with the columns that `dots` has. */
static ALWAYS_INLINE void multiply_rows(const Product *product, Dots *dots, int64_t left, int64_t first, int rows,
                                        int columns) {
    for (int64_t top = 0; top < product->rows; top += rows) {
        dots->rows = MIN(rows, product->rows - top);
        dots->d = (component *)product->d.data + result_offset(product->d, top, left);
        for (int i = 0; i < rows; i++)
            dots->a[i] =
                (const component *)product->a.data + (top + MIN(i, dots->rows - 1)) * product->a.stride * PARTS + first;
        multiply_dots(product, dots, rows, columns);
    }
}

/* Where the depth is cut, its last part is never shorter than a vector. */
static int64_t next_depth(int64_t left) {
    return left <= DOT_DEPTH ? left : MIN(DOT_DEPTH, (left - LANES) / LANES * LANES);
}

static void multiply_by_dots(const Product *product) {
    _Alignas(VECTOR_BYTES) component packed[DOT_COLUMNS][DOT_DEPTH];
    const int64_t width = product->columns * PARTS, depth = product->depth * PARTS;
    Dots dots;
    for (int64_t left = 0; left < width; left += DOT_COLUMNS)
        for (int64_t first = 0; first < depth; first += dots.depth) {
            dots.columns = MIN(DOT_COLUMNS, width - left);
            dots.depth = next_depth(depth - first);
            dots.accumulates = product->accumulates || first > 0;
            find_columns(&dots, product, left, first, packed);
            if (dots.columns == PARTS && product->rows == 1)
                multiply_rows(product, &dots, left, first, 1, PARTS);
            else if (dots.columns == PARTS && product->rows > 2)
                multiply_rows(product, &dots, left, first, DOT_ROWS, PARTS);
            else if (dots.columns <= 2)
                multiply_rows(product, &dots, left, first, 2, 2);
            else
                multiply_rows(product, &dots, left, first, 2, DOT_COLUMNS);
        }
}

/* Whether summing each dot's lanes costs less than strips would spend on transposing b and on starting each step of the
 * depth. Costs count moves of one element. */
static bool sums_repay_packing(const Product *product) {
    enum { SUM_COST = 8, STEP_COST = 8 };
    return product->rows * product->columns * PARTS * SUM_COST <= product->depth * (product->columns + STEP_COST);
}

/* For a small result, and for a long depth with columns too few to fill a vector or to repay transposing a. */
static bool suits_dots(const Product *product) {
    enum { STRETCH_BYTES = MIN(VECTOR_BYTES, 32) };
    const int64_t stretches = product->depth * ELEM_BYTES / STRETCH_BYTES, width = product->columns * PARTS;
    if (product->a.transposed || product->depth == 0 || (stretches == 0 && !HAS_MASKED_MOVES))
        return false;
    if (product->b.transposed && sums_repay_packing(product))
        return true;
    if (stretches == 0)
        return false;
    if (product->columns == 1 || (width <= DOT_COLUMNS && stretches >= DOT_COLUMNS && product->rows > 1))
        return true;
    return product->b.transposed && product->columns <= MIN(MOST_DOT_COLUMNS, stretches / 2);
}
