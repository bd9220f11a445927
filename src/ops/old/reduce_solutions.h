/* The two solutions of any operator that is a chain of reduce passes. */
#pragma once

#include "kernels/reduce/reduce.h"
#include "ops/plan.h"

enum { REDUCE_MAX_PASSES = 4, REDUCE_TEMPORARY = -1 };

/* A pass's inputs are the plan's, followed by the results of the passes before it. Each result is dense.
 * The reference carries a temporary's error bound into the passes that read it. */
typedef struct {
    int count;
    ReducePass passes[REDUCE_MAX_PASSES];
    int targets[REDUCE_MAX_PASSES]; /* which of the plan's outputs each pass writes, or REDUCE_TEMPORARY */
} ReduceProblem;

/* An operator lists `base`, and the engine finds `describe` from it. */
typedef struct {
    Solution base;
    ReduceProblem (*describe)(const Plan *plan);
} ReduceSolution;

/* Initialisers of a ReduceSolution. */
/* clang-format off */
#define REDUCE_SOLUTION(describe, text) \
    {{.name = "reduce", .summary = (text), .reads_views = true, \
      .prepare = reduce_solution_prepare, .execute = reduce_solution_execute}, (describe)}
#define REDUCE_REFERENCE(describe, text) \
    {{.name = "reference", .summary = (text), .reads_views = true, \
      .prepare = reduce_reference_prepare, .execute = reduce_reference_execute}, (describe)}
/* clang-format on */

bool reduce_solution_prepare(Plan *plan, GError **error);
bool reduce_solution_execute(const Plan *plan, GError **error);
bool reduce_reference_prepare(Plan *plan, GError **error);
bool reduce_reference_execute(const Plan *plan, GError **error);
