/* For product_tmpl.c: a matrix product as dot products, whose vectors run along the depth.
 *
 * Everything here counts components. A complex column of b becomes two real ones, (re, -im) and (im, re), whose dot
 * products with a row of a are the two parts of an element of d. */
#pragma once

#include "ops/algebra/contraction/product.h"
#include "ops/vector.h"

enum {
    DOT_ROWS = 2,
    DOT_COLUMNS = 4,
    DOT_SUMS = DOT_ROWS * DOT_COLUMNS, /* vectors that are summed side by side */
    DOT_DEPTH = 128 * LANES,
    SHORTEST_DOT = 4 * LANES,
    MOST_DOT_ROWS = 16,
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

static ALWAYS_INLINE Vector add_products(const Dots *dots, int dot, int columns, int64_t k, Vector sum) {
    return multiply_add(*(const Unaligned *)(dots->a[dot / columns] + k),
                        *(const Unaligned *)(dots->b[dot % columns] + k), sum);
}

/* Where the dots are few, each is summed several ways, so that no addition waits for the one before. */
static ALWAYS_INLINE void multiply_dots(const Product *product, const Dots *dots, int rows, int columns) {
    const int count = rows * columns;
    const int64_t step = (int64_t)DOT_SUMS / count * LANES;
    Vector sums[DOT_SUMS] = {0};
    int64_t k = 0;
    for (; k + step <= dots->depth; k += step)
#pragma GCC unroll 8
        for (int n = 0; n < DOT_SUMS; n++)
            sums[n] = add_products(dots, n % count, columns, k + (int64_t)(n / count) * LANES, sums[n]);
#pragma GCC unroll 8
    for (int n = DOT_SUMS - 1; n >= count; n--)
        sums[n - count] += sums[n];
    for (; k + LANES <= dots->depth; k += LANES)
#pragma GCC unroll 8
        for (int n = 0; n < count; n++)
            sums[n] = add_products(dots, n, columns, k, sums[n]);
#pragma GCC unroll 8
    for (int n = 0; n < count; n++) {
        int i = n / columns, j = n % columns;
        if (i >= dots->rows || j >= dots->columns)
            continue;
        component sum = sum_lanes(sums[n]), *d = dots->d + i * product->d.stride * PARTS + j;
        for (int64_t rest = k; rest < dots->depth; rest++)
            sum += times(dots->a[i][rest], dots->b[j][rest]);
        *d = times(sum, (component)product->scale) + (dots->accumulates ? *d : 0);
    }
}

static ALWAYS_INLINE void gather_column(component packed[][DOT_DEPTH], const component *from, int64_t down,
                                        int64_t depth) {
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
        Vector swapped = shuffled(*(Vector *)(packed[0] + k), ~0, 1);
        *(Vector *)(packed[0] + k) = -times_i(swapped);
        *(Vector *)(packed[1] + k) = swapped;
    }
}

/* Points `dots` at the columns of b from `left`, in place if they lie as dot products need them. */
static ALWAYS_INLINE void find_columns(Dots *dots, BlasMatrix b, int64_t left, int64_t first,
                                       component packed[DOT_COLUMNS][DOT_DEPTH]) {
    const int64_t down = (b.transposed ? 1 : b.stride) * PARTS, across = b.transposed ? b.stride : 1;
    const component *start = (const component *)b.data + first / PARTS * down + left * across;
    const bool in_place = PARTS == 1 && down == 1;
    for (int64_t j = 0; !in_place && j < dots->columns; j += PARTS)
        gather_column(packed + j, start + j * across, down, dots->depth);
    for (int64_t j = 0; j < DOT_COLUMNS; j++) {
        int64_t column = MIN(j, dots->columns - 1);
        dots->b[j] = in_place ? start + column * across : packed[column];
    }
}

static void multiply_by_dots(const Product *product) {
    _Alignas(VECTOR_BYTES) component packed[DOT_COLUMNS][DOT_DEPTH];
    const int64_t width = product->columns * PARTS, depth = product->depth * PARTS;
    for (int64_t left = 0; left < width; left += DOT_COLUMNS)
        for (int64_t first = 0; first < depth; first += DOT_DEPTH) {
            Dots dots = {.columns = MIN(DOT_COLUMNS, width - left),
                         .depth = MIN(DOT_DEPTH, depth - first),
                         .accumulates = product->accumulates || first > 0};
            find_columns(&dots, product->b, left, first, packed);
            for (int64_t top = 0; top < product->rows; top += DOT_ROWS) {
                dots.rows = MIN(DOT_ROWS, product->rows - top);
                dots.d = (component *)product->d.data + top * product->d.stride * PARTS + left;
                for (int i = 0; i < DOT_ROWS; i++)
                    dots.a[i] = (const component *)product->a.data +
                                (top + MIN(i, dots.rows - 1)) * product->a.stride * PARTS + first;
                if (dots.rows * dots.columns == 1)
                    multiply_dots(product, &dots, 1, 1);
                else if (dots.columns <= DOT_COLUMNS / 2)
                    multiply_dots(product, &dots, DOT_ROWS, DOT_COLUMNS / 2);
                else
                    multiply_dots(product, &dots, DOT_ROWS, DOT_COLUMNS);
            }
        }
}

/* Along a long depth, too few columns do not fill a vector, and too few rows do not repay transposing b. */
static bool suits_dots(const Product *product) {
    const int64_t depth = product->depth * PARTS;
    if (product->a.transposed || depth < SHORTEST_DOT)
        return false;
    return product->columns * PARTS <= DOT_COLUMNS ||
           (product->b.transposed && product->rows <= MIN(MOST_DOT_ROWS, depth / LANES / 2));
}
