/* The reference meaning of a pass: one term at a time, in long double. */
#pragma once

#include "ops/engines/reduce/reduce.h"

typedef struct ReduceReference ReduceReference;

/* The reference lives in the prologue's arena, and keeps `pass`. */
const ReduceReference *reduce_reference_new(const ReducePass *pass, int threads);

/* `magnitudes` is laid out like the output, as in Plan.magnitudes; it may be NULL. */
void reduce_reference_run(const ReduceReference *reference, void *output, double *magnitudes,
                          const void *const *inputs);
