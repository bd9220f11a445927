/* The first level of a fold of 16-bit floats, which folds as it widens: a pass of its own would take longer than the
 * fold. */
#pragma once

#include "kernels/convert.h"
#include "kernels/reduce/fold.h"

enum { WIDENED_CHUNK = 16, WIDENED_RUN = FOLD_WAYS * WIDENED_CHUNK, EXTREMES = 3 };

typedef struct {
    /* Leaves one packed row of floats for every FOLD_WAYS rows of a block that is at least WIDENED_CHUNK wide. */
    void (*add_rows)(float *to, Block block);

    /* Leaves EXTREMES of a row's terms, among which are its largest, its smallest, and a NaN if it has any. */
    void (*pick_extremes)(uint16_t *to, const uint16_t *row, int64_t width);
} WidenKernels;

typedef struct {
    const WidenKernels *kernels;
    const Conversion *conversion;
    bool adds; /* or else it folds rows to their maxima or minima */
} Widening;

/* Each returns a block of floats in `to` whose columns, or rows, fold to what the given block's do. It is
 * no larger. */
Block widen_columns(Widening widening, float *to, Block block);
Block widen_rows(Widening widening, float *to, Block block);
