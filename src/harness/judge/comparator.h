/* Judges one tensor against another of its shape, a piece at a time, in constant memory. */
#pragma once

#include "core/comparison.h"
#include "harness/judge/rules.h"
#include "platform/isa.h"

typedef struct {
    Tolerance tolerance;
    DType want;
    Isa isa;

    /* What scales the strict rule's atol. An operator's reference gives magnitudes and the dtype computed in;
     * without one there is only the typical size of the wanted values. */
    const double *magnitudes;
    DType compute;
    double typical_size;
} Criteria;

typedef struct Comparator Comparator;

/* `got` gives the dtype and the shape; its data is not read. The comparator lives in `arena`. */
Comparator *comparator_new(Arena *arena, const Tensor *got, const Criteria *criteria);

/* The limits that those criteria come to. */
Limits criteria_limits(const Criteria *criteria, DType got);

/* The next `count` elements of each, in row-major order. */
void comparator_feed(Comparator *comparator, const void *got, const void *want, int64_t count);

const Comparison *comparator_finish(Comparator *comparator);

/* One line for a failed comparison: the verdict, the place of the errors, and the first and the worst. */
const char *comparison_text(Arena *arena, const Comparison *comparison);
