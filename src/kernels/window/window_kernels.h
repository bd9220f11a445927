#pragma once

#include "kernels/kernels.h"

typedef enum {
    TERMS_SPREAD_PRODUCTS, /* one element of the windows times each lane's weight, summed */
    TERMS_PRODUCTS,        /* each lane has windows of its own */
    TERMS_SUMS,            /* the same, added to the weights; the largest is kept, or NaN */
    TERMS_COUNT
} WindowTerms;

enum { WINDOW_ROW_MULTIPLE = 24 };

/* results[row][lane] = fold over k of term(windows[row_offsets[row] + depth_offsets[k]], weights[k][lane])
 *
 * A row of the weights or the results is `vectors` aligned vectors, as is an element of the windows unless it is
 * spread. The results and the row offsets go on to a multiple of WINDOW_ROW_MULTIPLE. */
typedef struct {
    const void *windows, *weights;
    void *results;
    const int32_t *row_offsets, *depth_offsets;
    int64_t rows, depth;
    int vectors;
    bool continues; /* the results so far are folded in */
} WindowFold;

typedef struct {
    int lanes, most_vectors;
    void (*fold[TERMS_COUNT])(const WindowFold *fold);
    void (*add)(void *sums, const void *terms, int64_t vectors);
} WindowKernels;
