/* The first level of a sum of squares along rows, which saves the prologue's passes over the terms. */
#pragma once

#include "kernels/reduce/fold.h"

enum { SQUARE_SUMS = 64, SHORTEST_SQUARED_ROW = 2 * SQUARE_SUMS };

typedef struct {
    /* Leaves SQUARE_SUMS partial sums of (x - centre)^2, for a row of any width. */
    void (*add_squares)(float *to, const void *row, int64_t width, float centre);
} SquareKernels;
