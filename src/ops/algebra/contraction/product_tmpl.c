/* A matrix product that holds a few rows of d in registers, and adds to each a multiple of one row of b at a time.
 * A complex row of b is followed by i times itself, which the imaginary part of a multiplies. */
/* Built for: float32 float64 complex64 complex128 uint8 uint16 uint32 uint64 */
#include "ops/algebra/contraction/product.h"
#include "ops/vector.h"

#include <string.h>

typedef component Unaligned __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

enum {
    PARTS = sizeof(elem) / sizeof(component),
    BLOCK_ROWS = 6,
    SHORT_BLOCK_ROWS = 4,
    STRIP_VECTORS = 2,
    STRIP_WIDTH = STRIP_VECTORS * LANES,
    STRIP_DEPTH = 128,
    ROWS_THAT_REPAY_PACKING = 64,
    DOT_ROWS = 2,
    DOT_COLUMNS = 4,
    DOT_DEPTH = STRIP_DEPTH * LANES,
    SHORTEST_DOT = 8 * LANES,
    MOST_DOT_ROWS = 16,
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

/* Up to LANES elements, in moves of fixed sizes, which cost less than a call of memcpy. */
static ALWAYS_INLINE void copy_few(component *to, const component *from, int64_t count) {
#pragma GCC unroll 8
    for (int piece = LANES; piece > 0; piece /= 2) {
        if (count & piece) {
            memcpy(to, from, piece * sizeof(component));
            to += piece;
            from += piece;
        }
    }
}

static ALWAYS_INLINE void store(component *to, Vector value, int64_t count, bool accumulates) {
    if (count >= LANES) {
        if (accumulates)
            value += *(Unaligned *)to;
        *(Unaligned *)to = value;
        return;
    }
    if (accumulates) {
        Vector former = {0};
        copy_few((component *)&former, to, count);
        value += former;
    }
    copy_few(to, (const component *)&value, count);
}

static ALWAYS_INLINE void multiply_block(const Strip *strip, int64_t top, int rows, int vectors) {
    Vector sums[BLOCK_ROWS][STRIP_VECTORS] = {0};
    const component *a = strip->a + top * strip->a_down;
    for (int64_t k = 0; k < strip->depth * PARTS; k++) {
        const component *column = a + k / PARTS * strip->a_across + k % PARTS;
        const Unaligned *b = (const Unaligned *)(strip->b + k * strip->b_down);
#pragma GCC unroll 6
        for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
            for (int j = 0; j < vectors; j++)
                sums[i][j] = multiply_add(splat(column[i * strip->a_down]), b[j], sums[i][j]);
    }
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
        for (int64_t j = 0; j < vectors; j++)
            store(strip->d + (top + i) * strip->d_down + j * LANES, sums[i][j] * strip->scale,
                  j + 1 < vectors ? LANES : strip->width - j * LANES, strip->accumulates);
}

static ALWAYS_INLINE void multiply_strip(const Strip *strip, int vectors) {
    int64_t top = 0;
    /* Single rows are slow, so the last eight or nine go as two short blocks. */
    for (; top + BLOCK_ROWS <= strip->rows && (strip->rows - top) / 2 != SHORT_BLOCK_ROWS; top += BLOCK_ROWS)
        multiply_block(strip, top, BLOCK_ROWS, vectors);
    for (; top + SHORT_BLOCK_ROWS <= strip->rows; top += SHORT_BLOCK_ROWS)
        multiply_block(strip, top, SHORT_BLOCK_ROWS, vectors);
    for (; top < strip->rows; top++)
        multiply_block(strip, top, 1, vectors);
}

/* Sets the row after `row` to i times it. */
static ALWAYS_INLINE void append_turned(component *row, int64_t width) {
    for (int64_t left = 0; left < width; left += LANES) {
        Vector value = *(Vector *)(row + left), turned;
        for (int lane = 0; lane < LANES; lane++)
            turned[lane] = lane % 2 ? value[lane ^ 1] : -value[lane ^ 1];
        *(Vector *)(row + STRIP_WIDTH + left) = turned;
    }
}

/* Copies the strip's b into rows of STRIP_WIDTH that end in zeros. */
static ALWAYS_INLINE void pack(Strip *strip, BlasMatrix b, Vector packed[][STRIP_VECTORS]) {
    for (int64_t k = 0; k < strip->depth; k++) {
        component *row = (component *)packed[k * PARTS];
        packed[k * PARTS][(strip->width - 1) / LANES] = (Vector){0};
        if (b.transposed) {
#pragma GCC unroll 4
            for (int64_t j = 0; j < strip->width; j += PARTS)
                memcpy(row + j, strip->b + j * b.stride + k * PARTS, sizeof(elem));
        } else {
            for (int64_t j = 0; j < strip->width; j += LANES)
                copy_few(row + j, strip->b + k * strip->b_down + j, MIN(LANES, strip->width - j));
        }
        if (PARTS == 2)
            append_turned(row, strip->width);
    }
    strip->b = (const component *)packed;
    strip->b_down = STRIP_WIDTH;
}

static void multiply_by_strips(const Product *product) {
    Vector packed[STRIP_DEPTH * PARTS][STRIP_VECTORS];
    BlasMatrix a = product->a, b = product->b;
    Strip strip = {.a_down = (a.transposed ? 1 : a.stride) * PARTS,
                   .a_across = (a.transposed ? a.stride : 1) * PARTS,
                   .d_down = product->d.stride * PARTS,
                   .rows = product->rows,
                   .scale = (component)product->scale};
    for (int64_t k = 0; k < product->depth; k += STRIP_DEPTH) {
        strip.a = (const component *)a.data + k * strip.a_across;
        strip.depth = MIN(STRIP_DEPTH, product->depth - k);
        strip.accumulates = product->accumulates || k > 0;
        for (int64_t left = 0; left < product->columns; left += STRIP_WIDTH / PARTS) {
            strip.width = MIN(STRIP_WIDTH, (product->columns - left) * PARTS);
            strip.d = (component *)product->d.data + left * PARTS;
            strip.b = (const component *)b.data + (b.transposed ? left * b.stride + k : k * b.stride + left) * PARTS;
            strip.b_down = b.stride * PARTS;
            if (PARTS == 2 || b.transposed || strip.width % LANES || strip.rows >= ROWS_THAT_REPAY_PACKING)
                pack(&strip, b, packed);
            if (strip.width > LANES)
                multiply_strip(&strip, STRIP_VECTORS);
            else
                multiply_strip(&strip, 1);
        }
    }
}

/* The factor keeps narrow integers from being promoted to int, which could overflow. */
static ALWAYS_INLINE component times(component x, component y) {
    return (component)(1U * x * y);
}

static ALWAYS_INLINE component sum_lanes(Vector value) {
    Vector128 piece = sum_pieces(value);
    component sum = piece[0];
    for (size_t lane = 1; lane < sizeof piece / sizeof(component); lane++)
        sum += piece[lane];
    return sum;
}

/* sums[i][j] = a[i] . b[j] over the terms [first, end). */
static ALWAYS_INLINE void dot_block(const component *const *a, const component *const *b, int64_t first, int64_t end,
                                    component sums[DOT_ROWS][DOT_COLUMNS]) {
    Vector lanes[DOT_ROWS][DOT_COLUMNS] = {0};
    int64_t k = first;
    for (; k + LANES <= end; k += LANES) {
#pragma GCC unroll 8
        for (int n = 0; n < DOT_ROWS * DOT_COLUMNS; n++) {
            int i = n / DOT_COLUMNS, j = n % DOT_COLUMNS;
            lanes[i][j] = multiply_add(*(const Unaligned *)(a[i] + k), *(const Unaligned *)(b[j] + k), lanes[i][j]);
        }
    }
#pragma GCC unroll 8
    for (int n = 0; n < DOT_ROWS * DOT_COLUMNS; n++) {
        int i = n / DOT_COLUMNS, j = n % DOT_COLUMNS;
        component sum = sum_lanes(lanes[i][j]);
        for (int64_t rest = k; rest < end; rest++)
            sum += times(a[i][rest], b[j][rest]);
        sums[i][j] = sum;
    }
}

/* A block that reaches past an edge repeats the last row or column. */
static void multiply_by_dots(const Product *product, int64_t top, int64_t left) {
    int64_t rows = MIN(DOT_ROWS, product->rows - top), columns = MIN(DOT_COLUMNS, product->columns - left);
    const component *a[DOT_ROWS], *b[DOT_COLUMNS];
    for (int i = 0; i < DOT_ROWS; i++)
        a[i] = (const component *)product->a.data + (top + MIN(i, rows - 1)) * product->a.stride;
    for (int j = 0; j < DOT_COLUMNS; j++)
        b[j] = (const component *)product->b.data + (left + MIN(j, columns - 1)) * product->b.stride;
    for (int64_t k = 0; k < product->depth; k += DOT_DEPTH) {
        component sums[DOT_ROWS][DOT_COLUMNS];
        dot_block(a, b, k, MIN(k + DOT_DEPTH, product->depth), sums);
        for (int64_t i = 0; i < rows; i++) {
            component *d = (component *)product->d.data + (top + i) * product->d.stride + left;
            for (int64_t j = 0; j < columns; j++)
                d[j] = times(sums[i][j], (component)product->scale) + (product->accumulates || k > 0 ? d[j] : 0);
        }
    }
}

/* Where both factors run along a long depth, too few rows do not repay transposing b, and too few columns do not
 * fill a vector. */
static void multiply(const Product *product) {
    bool deep = !product->a.transposed && product->b.transposed && product->depth >= SHORTEST_DOT;
    int64_t most_rows = MIN(MOST_DOT_ROWS, product->depth / LANES / 2);
    if (PARTS == 2 || !deep || (product->rows > most_rows && product->columns > DOT_COLUMNS)) {
        multiply_by_strips(product);
        return;
    }
    for (int64_t left = 0; left < product->columns; left += DOT_COLUMNS)
        for (int64_t top = 0; top < product->rows; top += DOT_ROWS)
            multiply_by_dots(product, top, left);
}

static const ProductKernels kernels = {multiply};
EXPORT_KERNELS(ProductKernels, kernels);
