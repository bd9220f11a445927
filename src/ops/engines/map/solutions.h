/* The two solutions of any operator that is one formula over its inputs. */
#pragma once

#include "ops/engines/formula/formula.h"
#include "ops/plan.h"

typedef struct {
    const Formula *formula;
    const Tensor *views; /* each of the plan's inputs with the output's rank and extents; their data is ignored */
} MapProblem;

/* Stretches a tensor to `target`'s extents as NumPy broadcasts: by its last axes, with a stride of 0. */
Tensor broadcast_view(const Tensor *tensor, const Tensor *target);

/* A Solution's `prepare` calls one of these, and its `execute` is the function below it. */
void map_solution_prepare(Plan *plan, MapProblem problem);
bool map_solution_execute(const Plan *plan, GError **error);

void map_reference_prepare(Plan *plan, MapProblem problem);
bool map_reference_execute(const Plan *plan, GError **error);
