/* Sees a contraction as a batch of matrix products, by merging each group of modes into one axis. */
#pragma once

#include "kernels/product/space.h"

/* The modes that make up the rows and the columns of one operand. */
typedef struct {
    ModeOrder rows, columns;
} Axes;

typedef struct {
    ModeOrder batch;
    Axes axes[GEMM_OPERANDS];
} Grouping;

/* The order within each group that leaves the fewest elements to permute. */
Grouping grouping_choose(const ProductSpace *space);

/* Whether one stride walks the rows and another the columns. */
bool axes_merge(const ProductSpace *space, const ModeArray *array, Axes axes);

/* Whether they merge, and one of them also runs along memory. */
bool axes_suit(const ProductSpace *space, const ModeArray *array, Axes axes);

/* The order for a permuted copy of `array`, which keeps its fastest group fastest. */
ModeOrder grouping_dense_order(const Grouping *grouping, const ProductSpace *space, int operand,
                               const ModeArray *array);

/* For an array whose axes merge. */
Matrices grouping_matrices(const Grouping *grouping, const ProductSpace *space, int operand, const ModeArray *array);
