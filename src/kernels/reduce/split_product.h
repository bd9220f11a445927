/* Products that keep their exponents apart, so that no partial product overflows or underflows. */
#pragma once

#include "kernels/reduce/reduce.h"
#include "kernels/reduce/search.h"

/* The state has the layout of a search's: Leaders.terms are significands, and Leaders.indices their exponents. */
typedef struct {
    SearchKernels steps[SPLITTING_COUNT];           /* they read neither `first` nor `maxima` */
    void (*finish)(Leaders product, int64_t count); /* scales each significand by its exponent */
} SplitProductKernels;
