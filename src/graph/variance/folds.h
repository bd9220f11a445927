/* The variance rules that reductions, contractions, scans and combining scatters share. */
#pragma once

#include "graph/variance/choices.h"

typedef struct Fold Fold;

/* Which terms go to each result. */
struct Fold {
    Rewrite *rewrite;
    const GraphNode *node; /* the old one */
    const GraphNode *(*apply)(const Fold *fold, Primitive combine, const GraphNode *terms);
    const GraphNode *count;   /* of each result's terms, as float64 */
    double most;              /* of those counts */
    int axis;                 /* the longest that is folded */
    const GraphNode *indices; /* of a scatter */
};

Estimated estimate_fold(const Fold *fold, const Estimated *terms);

/* A sum, and other sums over its terms. */
typedef struct {
    const GraphNode *node; /* the old one */
    const GraphNode *value, *count;
    const GraphNode *squares;   /* of the finite terms */
    const GraphNode *sizes;     /* of those; needed only if the rewrite limits the range */
    const GraphNode *of_finite; /* optional, beside `sizes`: the sum of the finite terms */
    const GraphNode *inherited; /* their variances; or NULL */
    const GraphNode *shared;    /* the variance from values that they have in common; or NULL */
    const GraphNode *limit;     /* on what adding them can contribute to the variance; or NULL */
    double most;
    bool of_products;
    bool has_rough_squares; /* they cannot show whether the terms are nearly equal, so none is taken to be */
} Sum;

Estimated estimate_sum(Rewrite *rewrite, const Sum *sum);
