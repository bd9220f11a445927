/* Generated data with the structure that an operator takes for granted, such as distinct indices. Like a plain fill, it
 * depends only on its seed and stream, so one input can be made again without the others. */
#pragma once

#include "harness/data/fill.h"

/* `plain` is the fill without its structure. The tensor is row-major, and is not empty. */
typedef void StructureMaker(const Structure *structure, const Fill *plain, const Tensor *tensor,
                            const PlanOptions *options);

struct Structure {
    StructureMaker *make;

    /* Each maker says which of these it reads. */
    int axis;
    int64_t count, ignored;
    int64_t extents[MAX_RANK];
    bool sines, in_halves;
    double reach[2];
    const Fill *origin;
};

/* Integers in [0, count). */
StructureMaker make_indices;

/* The plain draw, in which all but `ignored` are taken modulo `count`. */
StructureMaker make_labels;

/* Integers in [0, count), with no repeat in a line along `axis`, unless that is longer than `count`. */
StructureMaker make_distinct;

/* Along the last axis, the coordinates of places among the `count` that `extents` span; distinct while any are left. */
StructureMaker make_coordinates;

/* The plain draw, in which all but -1 become distinct integers in [0, count). */
StructureMaker make_distinct_or_dropped;

/* Equal integers that add up to `count`, but for the remainder in the last. */
StructureMaker make_shares;

/* The running totals of those. */
StructureMaker make_ends;

/* The cosines or `sines` of uniform angles. With `in_halves`, the last axis is even and says the same twice. */
StructureMaker make_rotation;

/* The plain draw as boxes (x1, y1, x2, y2), with the lower corner first. */
StructureMaker make_corners;

/* The plain draw, or if two of its N values tie, a shuffle of 1/N, 2/N, ..., 1. */
StructureMaker make_untied;

/* Regions (image, x0, y0, x1, y1) of `count` images, whose coordinates go up to `reach`, x first. */
StructureMaker make_regions;

/* The start of each row of `origin`, whose rows are `count` long. The stream is still the plain fill's. */
StructureMaker make_row_starts;
