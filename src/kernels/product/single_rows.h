/* For product_tmpl.c: one row of d at a time, as a sum of multiples of the rows of b. Nothing is packed, which too few
 * rows would not repay. Everything here counts components. */
#pragma once

#include "kernels/product/partial.h"
#include "kernels/product/product.h"

enum {
    ROW_VECTORS = 8 / PARTS,
    ROW_DEPTH = 128, /* terms that are added one after another */
};

typedef struct {
    const component *a, *b;
    component *d;
    int64_t a_across, b_down, width, depth;
    int64_t whole_rows; /* of b, whose last vector can be read whole: it ends in the next row, and not past the last */
    bool accumulates;
} RowPiece;

static ALWAYS_INLINE void multiply_row_piece(const RowPiece *piece, component scale, int vectors) {
    const int64_t last = (int64_t)(vectors - 1) * LANES;
    Vector sums[PARTS][ROW_VECTORS] = {0};
    for (int64_t k = 0; k < piece->depth; k++) {
        const component *a = piece->a + k * piece->a_across, *b = piece->b + k * piece->b_down;
        const int64_t end = k < piece->whole_rows ? LANES : piece->width - last;
#pragma GCC unroll 8
        for (int64_t j = 0; j < vectors; j++) {
            const Vector values = load(b + j * LANES, j + 1 < vectors ? LANES : end);
#pragma GCC unroll 2
            for (int part = 0; part < PARTS; part++)
                sums[part][j] = multiply_add(splat(a[part]), values, sums[part][j]);
        }
    }
#pragma GCC unroll 8
    for (int64_t j = 0; j < vectors; j++) {
        if (PARTS == 2)
            sums[0][j] += times_i(sums[PARTS - 1][j]);
        store(piece->d + j * LANES, sums[0][j] * scale, j + 1 < vectors ? LANES : piece->width - last,
              piece->accumulates);
    }
}

/* Each literal count of vectors gives a copy of the loop that keeps its sums in registers. */
static ALWAYS_INLINE bool try_row_piece(RowPiece *piece, int64_t width_left, int64_t rows_left, component scale,
                                        int vectors) {
    if (vectors > ROW_VECTORS || width_left <= (int64_t)(vectors - 1) * LANES)
        return false;
    piece->width = MIN(width_left, (int64_t)vectors * LANES);
    int64_t excess = (int64_t)vectors * LANES - piece->width;
    for (piece->whole_rows = rows_left; excess > 0; excess -= piece->b_down)
        piece->whole_rows--;
    multiply_row_piece(piece, scale, vectors);
    return true;
}

static void multiply_by_single_rows(const Product *product) {
    const BlasMatrix a = product->a;
    const component scale = (component)product->scale;
    const int64_t width = product->columns * PARTS;
    RowPiece piece = {.a_across = (a.transposed ? a.stride : 1) * PARTS, .b_down = product->b.stride * PARTS};
    for (int64_t k = 0; k < product->depth; k += ROW_DEPTH)
        for (int64_t row = 0; row < product->rows; row++) {
            piece.a = (const component *)a.data + row * (a.transposed ? 1 : a.stride) * PARTS + k * piece.a_across;
            piece.depth = MIN(ROW_DEPTH, product->depth - k);
            piece.accumulates = product->accumulates || k > 0;
            for (int64_t left = 0; left < width; left += piece.width) {
                piece.b = (const component *)product->b.data + k * piece.b_down + left;
                piece.d = (component *)product->d.data + row * product->d.stride * PARTS + left;
                const int64_t width_left = width - left, rows_left = product->depth - k;
                if (!try_row_piece(&piece, width_left, rows_left, scale, 8) &&
                    !try_row_piece(&piece, width_left, rows_left, scale, 4) &&
                    !try_row_piece(&piece, width_left, rows_left, scale, 3) &&
                    !try_row_piece(&piece, width_left, rows_left, scale, 2))
                    try_row_piece(&piece, width_left, rows_left, scale, 1);
            }
        }
}

static bool suits_single_rows(const Product *product) {
    bool is_plain = PARTS == 1 || !(product->a.conjugated || product->b.conjugated);
    return product->rows <= 2 && product->depth > 0 && is_plain && !product->b.transposed && !product->d.transposed;
}
