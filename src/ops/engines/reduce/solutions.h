/* The two solutions of any operator that is a chain of reduce passes. */
#pragma once

#include "ops/engines/reduce/reduce.h"
#include "ops/plan.h"

enum { REDUCE_MAX_PASSES = 4, REDUCE_TEMPORARY = -1 };

/* A pass's inputs are the plan's, followed by the results of the passes before it. Each result is dense.
 * The reference carries a temporary's error bound into the passes that read it. */
typedef struct {
    int count;
    ReducePass passes[REDUCE_MAX_PASSES];
    int targets[REDUCE_MAX_PASSES]; /* which of the plan's outputs each pass writes, or REDUCE_TEMPORARY */
} ReduceProblem;

/* A Solution's `prepare` calls one of these, and its `execute` is the function below it. */
void reduce_solution_prepare(Plan *plan, ReduceProblem problem);
bool reduce_solution_execute(const Plan *plan, GError **error);

void reduce_reference_prepare(Plan *plan, ReduceProblem problem);
bool reduce_reference_execute(const Plan *plan, GError **error);
