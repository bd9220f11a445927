/* Judges one tensor against another of its shape, a piece at a time, in constant memory. */
#pragma once

#include "core/comparison.h"
#include "core/leeway.h"
#include "harness/judge/rules.h"
#include "platform/isa.h"

typedef struct {
    Tolerance tolerance;
    DType want;
    Isa isa;

    /* What widens the strict rule. An operator's reference gives each element's leeway and the dtype computed in;
     * without one there is only the typical size of the wanted values. */
    const Leeway *leeway;
    DType compute;
    double typical_size;

    bool leeway_suffices; /* it covers the output's own rounding, so the rule's rtol is not needed */
    bool wants_other; /* the wanted values are not the reference's: a leeway then counts to both sides, if it is finite
                       */
    const uint8_t *rulings; /* or NULL; a Ruling for each element, which counts where it would be a mismatch */
} Criteria;

typedef struct Comparator Comparator;

/* `got` gives the dtype and the shape; its data is not read. The comparator lives in `arena`. */
Comparator *comparator_new(Arena *arena, const Tensor *got, const Criteria *criteria);

/* The limits that those criteria come to. */
Limits criteria_limits(const Criteria *criteria, DType got);

/* How far the element with this index and this size may lie above what is wanted, or below. */
double criteria_tolerance(const Criteria *criteria, const Limits *limits, int64_t index, double size, bool above);

/* The next `count` elements of each, in row-major order. */
void comparator_feed(Comparator *comparator, const void *got, const void *want, int64_t count);

const Comparison *comparator_finish(Comparator *comparator);

/* The verdict on a comparison that left over half of its elements unjudged; else NULL. */
const char *comparison_unsettled(Arena *arena, const Comparison *comparison);

/* One line for a failed comparison: the verdict, the place of the errors, and the first and the worst. */
const char *comparison_text(Arena *arena, const Comparison *comparison);
