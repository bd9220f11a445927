/* A golden output goes by in runs, each beside what a right kernel may give instead, so that it needs no memory. */
#pragma once

#include "core/dtype.h"

/* On a second look at an element that is outside its leeway. */
typedef enum { RULING_WRONG, RULING_UNJUDGED, RULING_EXCUSED, RULING_RIGHT } Ruling;

typedef struct {
    int64_t first, count; /* elements, in row-major order */
    DType dtype;
    const void *values;

    /* How far rounding can move each value. One that is NaN, or past the dtype's range, leaves nothing to judge it by.
     * Both are NULL if the output is exact. */
    const double *above, *below;

    const uint8_t *rulings; /* or NULL; a Ruling for each, which counts where it would be a mismatch */
    int64_t tile;           /* how many values were computed together with these; or 0 */
} GoldenRun;

/* Elements [first, first + count) of the whole output, which the run must hold. */
GoldenRun golden_run_part(const GoldenRun *run, int64_t first, int64_t count);

/* Is shown each element once, in no fixed order, by threads of which no two have the same `worker`. Once it returns
 * false, the showing may end early, for all viewers. */
typedef struct {
    bool (*view)(void *context, int worker, const GoldenRun *run);
    void *context;
    bool (*wants)(const void *context, int64_t first, int64_t count); /* optional; it may then be shown only those */
} Viewer;

/* What holds for all the leeways of an output. */
typedef struct {
    bool rounds;     /* to the output's dtype besides, which they leave out */
    bool keeps_sign; /* no rounding gives a value the other sign */
} LeewayTraits;
