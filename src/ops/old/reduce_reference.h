/* The reference meaning of a pass: one term at a time, in long double. */
#pragma once

#include "kernels/reduce/reduce.h"
#include "ops/old/estimate.h"

typedef struct ReduceReference ReduceReference;

/* The reference lives in the prologue's arena, and keeps `pass`. `judged` is the dtype that a right kernel may compute
 * in, which may be narrower than the pass's. */
const ReduceReference *reduce_reference_new(const ReducePass *pass, DType judged, int threads);

/* How far a right kernel's numbers may lie from the reference's. Each array is laid out like its tensor, and may be
 * NULL. */
typedef struct {
    Outcome *const *input_outcomes; /* by input; an earlier pass's `outcomes` */
    Outcome *outcomes;              /* of the output */
    const Leeway *leeway;           /* of the output */
} ReduceBounds;

void reduce_reference_run(const ReduceReference *reference, void *output, const void *const *inputs,
                          ReduceBounds bounds);
