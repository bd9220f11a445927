/* A fast solution is a short list of engine runs, each from some arrays into another. */
#pragma once

#include "kernels/product/gemm.h"
#include "ops/algebra/contraction/space.h"

typedef struct Steps Steps;

/* Also makes it the plan's state. */
Steps *steps_new(Plan *plan, const Space *space);

/* The formula of the inputs, for each element of the output. */
void steps_map(Steps *steps, const Formula *formula, const Array *output, const Array *inputs, int count);

/* Sums `terms` over the modes of the first input that the output lacks. That sum is input `count` of `finish`. */
void steps_sum(Steps *steps, const Formula *terms, const Formula *finish, const Array *output, const Array *inputs,
               int count);

/* `arrays` holds the problem's operands. */
bool steps_gemm(Steps *steps, const GemmProblem *problem, const Array arrays[GEMM_OPERANDS], GError **error);

/* A Solution's `execute`. */
bool steps_execute(const Plan *plan, GError **error);
