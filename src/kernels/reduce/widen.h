/* The first level of a sum of 16-bit floats, which adds as it widens: a pass of its own would take longer than the sum.
 */
#pragma once

#include "kernels/convert.h"
#include "kernels/reduce/fold.h"

enum { WIDENED_CHUNK = 16, WIDENED_RUN = FOLD_WAYS * WIDENED_CHUNK };

typedef struct {
    /* Leaves one packed row of floats for every FOLD_WAYS rows of a block that is at least WIDENED_CHUNK wide. */
    void (*add_rows)(float *to, Block block);
} WidenKernels;

typedef struct {
    const WidenKernels *kernels;
    const Conversion *conversion;
} Widening;

/* Each returns a block of floats in `to` whose columns, or rows, have the sums that the given block's have. It is
 * no larger. */
Block widen_columns(Widening widening, float *to, Block block);
Block widen_rows(Widening widening, float *to, Block block);
