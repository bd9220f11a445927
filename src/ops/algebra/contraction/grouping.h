/* Sees a contraction as a batch of matrix products, by merging each group of modes into one axis. */
#pragma once

#include "kernels/product/gemm.h"
#include "ops/algebra/contraction/space.h"

/* The modes that make up the rows and the columns of one operand. */
typedef struct {
    Order rows, columns;
} Axes;

typedef struct {
    Order batch;
    Axes axes[GEMM_OPERANDS];
} Grouping;

/* The order within each group that leaves the fewest elements to permute. */
Grouping grouping_choose(const Space *space);

/* Whether one stride walks the rows and another the columns. */
bool axes_merge(const Space *space, const Array *array, Axes axes);

/* Whether they merge, and one of them also runs along memory. */
bool axes_suit(const Space *space, const Array *array, Axes axes);

/* The order for a permuted copy of `array`, which keeps its fastest group fastest. */
Order grouping_dense_order(const Grouping *grouping, int operand, const Array *array);

/* For an array whose axes merge. */
Matrices grouping_matrices(const Grouping *grouping, const Space *space, int operand, const Array *array);
