/* opsrun's own matrix product, for what OpenBLAS lacks or serves no better: see multiplier.h. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/map/move.h"
#include "kernels/product/blas.h"

/* d = scale * a x b, plus the former d if `accumulates`. d is not conjugated, and the scale of
 * integers is 1. */
typedef struct {
    int64_t rows, columns, depth;
    BlasMatrix a, b, d;
    double scale;
    bool accumulates;
} Product;

static inline BlasMatrix matrix_flipped(BlasMatrix matrix) {
    return (BlasMatrix){matrix.data, matrix.stride, !matrix.transposed, matrix.conjugated};
}

/* The same product, seen as the transpose of d from the transposes of b and a. */
static inline Product product_flipped(const Product *product) {
    return (Product){product->columns,
                     product->rows,
                     product->depth,
                     matrix_flipped(product->b),
                     matrix_flipped(product->a),
                     matrix_flipped(product->d),
                     product->scale,
                     product->accumulates};
}

/* Signed integers use the unsigned build of their size. `move` is for that size too, and transposes b. */
typedef struct {
    void (*multiply)(const Product *product, const MoveKernels *move);
} ProductKernels;
