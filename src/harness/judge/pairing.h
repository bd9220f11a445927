/* One output, held against the reference's or an expected one. */
#pragma once

#include "harness/job.h"
#include "harness/judge/comparator.h"

typedef struct {
    int index;
    const Tensor *got, *want;
    Tolerance tolerance;
    bool either_zero; /* whatever the operator says */
} Pairing;

/* Whether the tolerance leaves each element's to the operator. */
bool uses_own_judge(Tolerance tolerance);

/* Whether it leaves the verdict to an operator that judges its outputs as a whole. */
bool is_judged_as_a_whole(const Job *job, Tolerance tolerance);

/* Sets each output's `exact` and `either_zero`, which the functions below need. */
bool pairing_prepare(Job *job, GError **error);

/* `reference` may be NULL if the tolerance does not use the operator's judge, or the output is exact. */
Criteria pairing_criteria(const Job *job, const Plan *reference, const Pairing *pair);

/* What misses the reference's own output gets a second look. NULL, with the error set, if that cannot be had. */
const Comparison *pairing_compare(Job *job, const Plan *reference, const Pairing *pair, GError **error);

/* The comparison, with the kind of its fault if it failed and one shows. */
const Comparison *pairing_diagnose(const Job *job, const Plan *reference, const Pairing *pair,
                                   const Comparison *comparison);

/* Notes the comparison in the job's result. One that failed is an error, saying that the output is not `wanted_as`. */
bool pairing_conclude(Job *job, int index, const Comparison *comparison, const char *wanted_as, GError **error);

/* By OpDef.judge. */
bool judge_as_a_whole(Job *job, const Plan *reference, const Tensor *got, GError **error);
