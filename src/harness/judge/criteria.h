/* How far an element may lie from what is wanted: a rule, and what widens it. */
#pragma once

#include "core/golden_run.h"
#include "core/tensor.h"
#include "harness/judge/rules.h"
#include "kernels/sift/sift.h"
#include "platform/isa.h"

typedef struct {
    Tolerance tolerance;
    DType want;
    Isa isa;
    int threads;

    /* What widens the strict rule. An operator's reference gives each element's leeway and the dtype computed in;
     * without one there is only the typical size of the wanted values. */
    bool has_reference;
    LeewayTraits leeways;
    DType compute;
    double typical_size;

    const Tensor *native; /* for the rule cann-bench: a kernel's own result, row-major; or NULL */

    bool leeway_suffices; /* it covers the output's own rounding, so the rule's rtol is not needed */
    bool wants_other;     /* than the reference's values: a leeway then counts to both sides, if it is finite */
} Criteria;

/* What those come to for a result of one dtype. */
typedef struct {
    Criteria criteria;
    Limits limits;
    Sieve sieve;        /* with no records yet */
    double flat_leeway; /* for each element of a run that has none of its own, or whose own the rule ignores */
} Yardstick;

Yardstick yardstick_for(const Criteria *criteria, DType got);

/* How far element `i` of the run, which has this size, may lie above what is wanted, or below. */
double yardstick_tolerance(const Yardstick *yardstick, const GoldenRun *run, int64_t i, double size, bool above);
