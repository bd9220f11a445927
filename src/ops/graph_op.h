/* What every operator that is a graph shares: its solutions, its reference and its judge. */
#pragma once

#include "graph/build.h"
#include "graph/evaluation.h"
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

/* Sets each output's `exact` and `either_zero`. */
bool graph_op_describe_outputs(Problem *problem, GError **error);

/* For a reference plan: computes a Ruling, as uint8, for each element of `got`, which is given as one more input. */
const Evaluation *graph_op_appeal(const Plan *reference, int output, const Tensor *got, bool not_finite,
                                  GError **error);
