/* For product_tmpl.c: a matrix product that holds a few rows of d in registers, and adds to each a multiple of one row
 * of b at a time. A complex row of b is followed by i times itself, which the imaginary part of a multiplies. */
#pragma once

#include "kernels/product/partial.h"
#include "kernels/product/product.h"

enum {
    BLOCK_ROWS = 6,
    SHORT_BLOCK_ROWS = 4,
    STRIP_VECTORS = 2,
    STRIP_WIDTH = STRIP_VECTORS * LANES,
    STRIP_DEPTH = 128,
    ROWS_THAT_REPAY_PACKING = 64,
    PANEL_ROWS = 1024 / ELEM_BYTES, /* repay packing b again, and leave the panel in the second cache */
    WIDTH_THAT_REPAYS_PANELS = 2 * STRIP_WIDTH + 1,
    ONE_SET_BYTES = 4 << 10, /* columns so spaced share one set of the first cache; less crowding repays no panel */
};

/* Some columns of b and d, and some of the depth. The rows of b can be read as whole vectors. The strides and
 * the width count components. */
typedef struct {
    const component *a, *b;
    component *d;
    int64_t a_down, a_across, b_down, d_down;
    int64_t rows, width, depth;
    component scale;
    bool accumulates;
} Strip;

/* A block that reaches past the last row repeats it. */
static ALWAYS_INLINE void multiply_block(const Strip *strip, int64_t top, int rows, int vectors) {
    Vector sums[BLOCK_ROWS][STRIP_VECTORS] = {0};
    const component *a[BLOCK_ROWS], *b = strip->b;
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++)
        a[i] = strip->a + MIN(top + i, strip->rows - 1) * strip->a_down;
    for (uint64_t k = 0; k < (uint64_t)strip->depth * PARTS; k++, b += strip->b_down) {
        const int64_t column = (int64_t)(k / PARTS) * strip->a_across + (int64_t)(k % PARTS);
#pragma GCC unroll 6
        for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
            for (int j = 0; j < vectors; j++)
                sums[i][j] = multiply_add(splat(a[i][column]), ((const Unaligned *)b)[j], sums[i][j]);
    }
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
        for (int64_t j = 0; j < vectors; j++)
            if (top + i < strip->rows)
                store(strip->d + (top + i) * strip->d_down + j * LANES, sums[i][j] * strip->scale,
                      j + 1 < vectors ? LANES : strip->width - j * LANES, strip->accumulates);
}

/* A block of fewer rows would take as long as a short one, which therefore serves the last four or eight. */
static ALWAYS_INLINE void multiply_strip(const Strip *strip, int vectors) {
    for (int64_t top = 0; top < strip->rows;) {
        int64_t left = strip->rows - top;
        bool is_short = left <= SHORT_BLOCK_ROWS || (left > BLOCK_ROWS && left <= (int64_t)2 * SHORT_BLOCK_ROWS);
        if (is_short)
            multiply_block(strip, top, SHORT_BLOCK_ROWS, vectors);
        else
            multiply_block(strip, top, BLOCK_ROWS, vectors);
        top += is_short ? SHORT_BLOCK_ROWS : BLOCK_ROWS;
    }
}

/* Sets the row after `row` to i times it, which is where either factor's conjugation is done. */
static ALWAYS_INLINE void append_turned(component *row, int64_t width, const Product *product) {
    for (int64_t left = 0; left < width; left += LANES) {
        Vector *values = (Vector *)(row + left);
        if (product->b.conjugated)
            *values = conjugates(*values);
        values[STRIP_VECTORS] = product->a.conjugated ? -times_i(*values) : times_i(*values);
    }
}

static ALWAYS_INLINE void pack_rows(const Strip *strip, Vector packed[][STRIP_VECTORS]) {
    for (int64_t k = 0; k < strip->depth; k++) {
        component *row = (component *)packed[k * PARTS];
        for (int64_t j = 0; j < STRIP_WIDTH; j += LANES)
            if (j + LANES <= strip->width)
                *(Vector *)(row + j) = *(const Unaligned *)(strip->b + k * strip->b_down + j);
            else if (j < strip->width)
                pad_few(row + j, strip->b + k * strip->b_down + j, strip->width - j);
    }
}

static ALWAYS_INLINE void pack_columns(const Strip *strip, int64_t stride, const MoveKernels *move,
                                       Vector packed[][STRIP_VECTORS]) {
    for (int64_t k = 0; strip->width % LANES && k < strip->depth; k++)
        packed[k * PARTS][strip->width / LANES] = (Vector){0};
    const int64_t pitch = PARTS * sizeof packed[0] / sizeof(elem);
    move->copy_plane(packed, strip->b,
                     &(Plane){.rows = strip->depth,
                              .columns = strip->width / PARTS,
                              .to_row = pitch,
                              .to_column = 1,
                              .from_row = 1,
                              .from_column = stride});
}

/* Copies the strip's b into rows of STRIP_WIDTH that end in zeros. */
static ALWAYS_INLINE void pack(Strip *strip, const Product *product, const MoveKernels *move,
                               Vector packed[][STRIP_VECTORS]) {
    if (product->b.transposed)
        pack_columns(strip, product->b.stride, move, packed);
    else
        pack_rows(strip, packed);
    /* In a loop of its own, since loading a vector that was just stored in pieces would wait for them. */
    for (int64_t k = 0; PARTS == 2 && k < strip->depth; k++)
        append_turned((component *)packed[k * PARTS], strip->width, product);
    strip->b = (const component *)packed;
    strip->b_down = STRIP_WIDTH;
}

/* Does every column, for the rows and the part of the depth that `strip` has, which start at `top` and `k`. */
static void multiply_across(const Product *product, const MoveKernels *move, Strip strip, int64_t top, int64_t k) {
    Vector packed[STRIP_DEPTH * PARTS][STRIP_VECTORS];
    const BlasMatrix b = product->b;
    for (int64_t left = 0; left < product->columns; left += STRIP_WIDTH / PARTS) {
        strip.width = MIN(STRIP_WIDTH, (product->columns - left) * PARTS);
        strip.d = (component *)product->d.data + top * strip.d_down + left * PARTS;
        strip.b = (const component *)b.data + (b.transposed ? left * b.stride + k : k * b.stride + left) * PARTS;
        strip.b_down = b.stride * PARTS;
        if (PARTS == 2 || b.transposed || strip.width % LANES || strip.rows >= ROWS_THAT_REPAY_PACKING)
            pack(&strip, product, move, packed);
        if (strip.width > LANES)
            multiply_strip(&strip, STRIP_VECTORS);
        else
            multiply_strip(&strip, 1);
    }
}

/* For a transposed a whose columns crowd the cache: copies them closer together first. Inlined, it would give small
 * products its large frame. */
__attribute__((noinline)) static void multiply_by_panels(const Product *product, const MoveKernels *move, Strip strip,
                                                         int64_t k) {
    elem panel[STRIP_DEPTH][PANEL_ROWS + CACHE_LINE / sizeof(elem)];
    const elem *a = (const elem *)strip.a;
    strip.a = (const component *)panel;
    strip.a_across = G_N_ELEMENTS(panel[0]) * PARTS;
    for (int64_t top = 0; top < product->rows; top += PANEL_ROWS) {
        strip.rows = MIN(PANEL_ROWS, product->rows - top);
        for (int64_t column = 0; column < strip.depth; column++)
            memcpy(panel[column], a + column * product->a.stride + top, (size_t)strip.rows * sizeof(elem));
        multiply_across(product, move, strip, top, k);
    }
}

static void multiply_by_strips(const Product *product, const MoveKernels *move) {
    const BlasMatrix a = product->a;
    const bool wants_panels = a.transposed && a.stride * ELEM_BYTES % ONE_SET_BYTES == 0 &&
                              product->columns * PARTS >= WIDTH_THAT_REPAYS_PANELS;
    Strip strip = {.a_down = (a.transposed ? 1 : a.stride) * PARTS,
                   .a_across = (a.transposed ? a.stride : 1) * PARTS,
                   .d_down = product->d.stride * PARTS,
                   .rows = product->rows,
                   .scale = (component)product->scale};
    /* A depth of 0 still has its zeros written. */
    for (int64_t k = 0; k < MAX(product->depth, 1); k += STRIP_DEPTH) {
        strip.a = (const component *)a.data + k * strip.a_across;
        strip.depth = MIN(STRIP_DEPTH, product->depth - k);
        strip.accumulates = product->accumulates || k > 0;
        if (wants_panels)
            multiply_by_panels(product, move, strip, k);
        else
            multiply_across(product, move, strip, 0, k);
    }
}
