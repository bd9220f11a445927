/* The two solutions of any operator that is one formula over its inputs. */
#pragma once

#include "kernels/formula/formula.h"
#include "ops/plan.h"

typedef struct {
    const Formula *formula;
    const Tensor *views; /* each of the plan's inputs with the output's rank and extents; their data is ignored */
} MapProblem;

/* Stretches a tensor to `target`'s extents as NumPy broadcasts: by its last axes, with a stride of 0. */
Tensor broadcast_view(const Tensor *tensor, const Tensor *target);

/* An operator lists `base`, and the engine finds `describe` from it. */
typedef struct {
    Solution base;
    MapProblem (*describe)(const Plan *plan);
} MapSolution;

/* Initialisers of a MapSolution. */
/* clang-format off */
#define MAP_SOLUTION(describe, text) \
    {{.name = "map", .summary = (text), .reads_views = true, \
      .prepare = map_solution_prepare, .execute = map_solution_execute}, (describe)}
#define MAP_REFERENCE(describe, text) \
    {{.name = "reference", .summary = (text), .reads_views = true, \
      .prepare = map_reference_prepare, .execute = map_reference_execute}, (describe)}
/* clang-format on */

bool map_solution_prepare(Plan *plan, GError **error);
bool map_solution_execute(const Plan *plan, GError **error);
bool map_reference_prepare(Plan *plan, GError **error);
bool map_reference_execute(const Plan *plan, GError **error);

/* What a reference plan read of one input for the output's element with this row-major index. */
Scalar map_reference_input(const Plan *executed, int input, int64_t index);
