/* A reduce pass that cannot fail. A product that leaves the range is done again with more splitting, and at last one
 * term at a time in long double. Any other pass takes one attempt. */
#pragma once

#include "kernels/reduce/reduce.h"

typedef struct Attempts Attempts;

/* These are as for a Reducer, but choose the pass's splitting themselves. */
const Attempts *attempts_new(const ReducePass *pass, Isa isa, int threads);
size_t attempts_scratch_bytes(const Attempts *attempts);
void attempts_run(const Attempts *attempts, void *output, const void *const *inputs, void *scratch);
