/* Finds where maxima lie. Terms are met in order, and one takes the lead by being larger, or by being the first NaN. */
#pragma once

#include "kernels/reduce/fold.h"

/* For each result, the term in the lead and its index. */
typedef struct {
    void *terms;
    int64_t *indices;
} Leaders;

/* `first` is the index of the first term that each result meets in the call, or after `start`. */
typedef struct {
    void (*start)(Leaders leaders, int64_t count, int64_t first);
    void (*columns)(Leaders leaders, Block block, int64_t first);                  /* a result for each column */
    void (*rows)(Leaders leaders, const void *maxima, Block block, int64_t first); /* for each row, given its maximum */
    void (*merge)(Leaders leaders, Leaders later, int64_t count);
} SearchKernels;
