/* What Bincount's record and solutions share. */
#pragma once

#include "ops/native/histogram/count.h"

enum { BINCOUNT_ARRAY, BINCOUNT_SIZE, BINCOUNT_WEIGHTS };

/* Built for the integers. `rule` points to the size, an int32_t, which is also the bin of every negative value. */
typedef struct {
    CountKernel *count;
} BincountKernels;

static inline bool bincount_has_weights(const Problem *problem) {
    return problem->input_count > BINCOUNT_WEIGHTS;
}

/* Fails, naming the first one, if the array holds a negative value. Slow. */
bool bincount_check_signs(const Plan *plan, GError **error);

extern const Solution bincount_weighted;
