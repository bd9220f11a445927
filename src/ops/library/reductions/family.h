/* What the catalogue's reductions share. Each reduces its first input, x, over a set of axes. */
#pragma once

#include "ops/library/nodes.h"
#include "ops/op.h"
#include "ops/solutions.h"

/* Each operator declares the ones that it has. */
typedef struct {
    bool keep_dims, noop_with_empty_axes, is_mean_out;
    Integers dim;
    int64_t correction;
    DType dtype;
} ReductionAttrs;

#define KEEP_DIMS_ATTR(name_)                                                                                          \
    {                                                                                                                  \
        .name = (name_), .kind = ATTR_BOOL, .offset = offsetof(ReductionAttrs, keep_dims), .fallback = "false",        \
        .summary = "reduced axes stay, with extent 1"                                                                  \
    }

#define NOOP_WITH_EMPTY_AXES_ATTR(fallback_)                                                                           \
    {                                                                                                                  \
        .name = "noop_with_empty_axes", .kind = ATTR_BOOL, .offset = offsetof(ReductionAttrs, noop_with_empty_axes),   \
        .fallback = (fallback_), .summary = "an empty list of axes reduces none; if false, all"                        \
    }

/* A reduction whose nodes are being made. */
typedef struct {
    Problem *problem;
    Graph *graph;
    const GraphNode *x; /* in its own dtype */
    AxisSet axes;
    int64_t count; /* of the terms of one result */
} Reducing;

/* An OpDef's `details`. */
typedef struct {
    Primitive combine;    /* for a `build` that several operators share */
    bool needs_terms;     /* it has no result over nothing */
    bool empty_axes_keep; /* with no attribute to say so, an empty list of axes reduces none */
} ReductionDef;

static inline const ReductionDef *reduction_def(const Problem *problem) {
    return problem->op->details;
}

/* From the second input, or else the attribute `dim`; for a problem that reduction_infer has accepted. */
AxisSet reduction_known_axes(const Problem *problem);

/* Gives every output the same shape. */
bool reduction_infer(InferContext *context, GError **error);

/* Sets the compute dtype from those of x and the first output: a wider output widens the arithmetic. */
bool reduction_resolve_dtypes(Problem *problem, GError **error);

Reducing reducing_start(Problem *problem);

/* Folds `terms` over the axes, which stay with extent 1. Over nothing, MAX and MIN give the lowest and highest value.
 */
const GraphNode *reducing_fold(const Reducing *self, const GraphNode *terms, Primitive combine);

/* A kernel may accumulate it in the compute dtype, even if the terms are wider. */
const GraphNode *reducing_sum(const Reducing *self, const GraphNode *terms);

/* That sum, divided by the count. */
const GraphNode *reducing_mean(const Reducing *self, const GraphNode *terms);

/* Sets an output's node, dropping the reduced axes unless the case keeps them. Returns true. */
bool reducing_finish(const Reducing *self, int output, const GraphNode *result);

/* How many terms one result has, once the shapes are concrete. */
int64_t reduction_count(const Problem *problem);
