/* What every operator that is a graph shares: its solutions and its reference. */
#pragma once

#include "graph/build.h"
#include "graph/evaluation.h"
#include "graph/golden.h"
#include "ops/plan.h"

/* The problem's graph, made on first need. Its input numbers are those of the problem's inputs. */
Graph *problem_graph(Problem *problem);

/* The node of the problem's input with this flat index. */
const GraphNode *problem_input_node(Problem *problem, int index);

/* An operator lists `base`. */
typedef struct {
    Solution base;
    ProductMethod products;
} FusedSolution;

bool fused_solution_prepare(Plan *plan, GError **error);
bool graph_solution_execute(const Plan *plan, GError **error);

/* clang-format off */
#define FUSED_SOLUTION(solution_name, text, method, ...) \
    {{.name = (solution_name), .summary = (text), .reads_views = true, .prepare = fused_solution_prepare, \
      .execute = graph_solution_execute, __VA_ARGS__}, (method)}
/* clang-format on */

/* "fused": for an operator whose solution needs no name of its own. */
extern const FusedSolution fused_solution;

/* "naive" and "reference". An operator's list of solutions ends with both. */
extern const Solution naive_solution, graph_reference;
#define GRAPH_REFERENCES &naive_solution, &graph_reference

/* For plan_flops. */
double graph_flops(const Plan *plan);

/* Runs the operator's `build`, if it has one and the shapes are concrete. */
bool graph_op_build(Problem *problem, GError **error);

/* The problem's outputs. */
Judged judged_of(const Problem *problem);

/* A Golden for each, in a new graph. NULL, with the error set, if that has a fault. */
const Golden *goldens_of(const Problem *problem, const Graph **graph, GError **error);

/* Of such a graph, as this reference plan would have it. `rounds` says whether any of its values do. */
const Evaluation *wide_evaluation(const Plan *plan, const Computation *computation, bool rounds, GError **error);
