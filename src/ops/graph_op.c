#include "ops/graph_op.h"

#include "graph/golden.h"
#include "ops/op.h"

#include <string.h>

typedef struct {
    const Evaluation *evaluation;
    size_t offset; /* of its workspace */

    /* The plan's outputs, and then the leeways' arrays. */
    Tensor *outputs;
    size_t *offsets;
    double ***homes;
    int count;
} State;

Graph *problem_graph(Problem *problem) {
    if (!problem->graph) {
        problem->graph = graph_new(&problem->dims, &problem->constraints);
        problem->graph->place = problem->place;
    }
    return problem->graph;
}

const GraphNode *problem_input_node(Problem *problem, int index) {
    const Operand *input = &problem->inputs[index];
    return graph_input(problem_graph(problem), index, input->dtype, input->shape.rank, input->shape.dims);
}

static bool all_concrete(const Operand *operands, int count) {
    int64_t extents[MAX_RANK];
    for (const Operand *operand = operands; operand < operands + count; operand++) {
        if (!shape_to_extents(&operand->shape, extents))
            return false;
        for (int i = 0; operand->values && i < operand->values->count; i++)
            if (!dim_is_constant(operand->values->items[i], NULL))
                return false;
    }
    return true;
}

bool graph_op_build(Problem *problem, GError **error) {
    if (!all_concrete(problem->inputs, problem->input_count) || !all_concrete(problem->outputs, problem->output_count))
        return true;
    if (problem->op->build && !problem->op->build(problem, error) && (!problem->graph || !problem->graph->fault))
        return false;
    /* Storing an integer or a bool is a step that jumps, which the judge must see. */
    for (Operand *output = problem->outputs; output < problem->outputs + problem->output_count; output++)
        if (output->node && !dtype_in(output->dtype, DTYPES_INEXACT))
            output->node = graph_cast(problem->graph, output->node, output->dtype, CAST_ROUND);
    if (problem->graph && problem->graph->fault)
        g_clear_error(error);
    return !problem->graph || graph_is_sound(problem->graph, error);
}

static Judged judged_of(const Problem *problem) {
    const GraphNode **results = ARENA_NEW(problem->arena, const GraphNode *, problem->output_count);
    DType *dtypes = ARENA_NEW(problem->arena, DType, problem->output_count);
    for (int i = 0; i < problem->output_count; i++) {
        results[i] = problem->outputs[i].node;
        dtypes[i] = problem->outputs[i].dtype;
    }
    return (Judged){problem->graph, results, dtypes, problem->output_count};
}

static const Golden *goldens_of(const Problem *problem, const Graph **graph, GError **error) {
    Judged judged = judged_of(problem);
    Golden *goldens = ARENA_NEW(problem->arena, Golden, problem->output_count);
    *graph = golden_graph(&judged, goldens);
    return graph_is_sound(*graph, error) ? goldens : NULL;
}

bool graph_op_describe_outputs(Problem *problem, GError **error) {
    const Graph *graph;
    const Golden *goldens = goldens_of(problem, &graph, error);
    for (int i = 0; goldens && i < problem->output_count; i++) {
        problem->outputs[i].exact = !goldens[i].above;
        problem->outputs[i].either_zero = goldens[i].either_zero;
    }
    return goldens != NULL;
}

static bool adopt(Plan *plan, State state) {
    state.offset = state.evaluation ? plan_reserve(plan, state.evaluation->workspace_bytes) : 0;
    plan->state = arena_copy(plan->arena, &state, sizeof state);
    return state.evaluation != NULL;
}

static Computation computation_of(const Plan *plan) {
    const Problem *problem = plan->problem;
    return (Computation){problem->graph, plan->inputs,         problem->input_count, judged_of(problem).results,
                         plan->outputs,  problem->output_count};
}

bool fused_solution_prepare(Plan *plan, GError **error) {
    Computation computation = computation_of(plan);
    FusedOptions options = {plan->isa, plan->threads, ((const FusedSolution *)plan->solution)->products};
    return adopt(plan, (State){.evaluation = fused_evaluation(&computation, &options, error)});
}

static bool has_float64(const Operand *operands, int count) {
    for (int i = 0; i < count; i++)
        if (dtype_traits(operands[i].dtype)->component == DTYPE_FLOAT64)
            return true;
    return false;
}

/* Float64 data leaves a reference in float64 no spare digits. */
static const Evaluation *wide_evaluation(const Plan *plan, const Computation *computation, bool rounds,
                                         GError **error) {
    const Problem *problem = plan->problem;
    if (plan->solution == &naive_solution || (rounds && (has_float64(problem->inputs, problem->input_count) ||
                                                         has_float64(problem->outputs, problem->output_count))))
        return naive_evaluation(computation, plan->threads);
    return fused_evaluation(computation, &(FusedOptions){plan->isa, plan->threads, PRODUCT_BLOCKS}, error);
}

static void add_leeway(Plan *plan, State *state, const GraphNode **results, const GraphNode *node, int output,
                       double **home) {
    Tensor *tensor = &state->outputs[state->count];
    *tensor = plan->outputs[output];
    tensor->dtype = DTYPE_FLOAT64;
    results[state->count] = node;
    state->homes[state->count] = home;
    state->offsets[state->count++] = plan_reserve(plan, tensor_bytes(tensor));
}

static bool prepare_wide(Plan *plan, GError **error) {
    int count = plan->problem->output_count;
    Computation computation = computation_of(plan);
    const Golden *goldens = goldens_of(plan->problem, &computation.graph, error);
    if (!goldens)
        return false;
    const GraphNode **results = ARENA_NEW(plan->arena, const GraphNode *, 3 * count);
    State state = {.outputs = ARENA_NEW(plan->arena, Tensor, 3 * count),
                   .offsets = ARENA_NEW(plan->arena, size_t, 3 * count),
                   .homes = ARENA_NEW(plan->arena, double **, 3 * count),
                   .count = count};
    bool rounds = false;
    for (int i = 0; i < count; i++) {
        state.outputs[i] = plan->outputs[i];
        results[i] = goldens[i].value;
        rounds |= goldens[i].above != NULL;
        if (!plan->leeways || !goldens[i].above)
            continue;
        plan->leeways[i].rounds = goldens[i].rounds;
        plan->leeways[i].keeps_sign = goldens[i].keeps_sign;
        add_leeway(plan, &state, results, goldens[i].above, i, &plan->leeways[i].errors);
        if (goldens[i].below != goldens[i].above)
            add_leeway(plan, &state, results, goldens[i].below, i, &plan->leeways[i].below);
    }
    computation.results = results;
    computation.outputs = state.outputs;
    computation.output_count = state.count;
    state.evaluation = wide_evaluation(plan, &computation, rounds, error);
    return adopt(plan, state);
}

/* As a kernel, it runs the operator's own graph, so that the rewrite is held against it too. */
static bool prepare_naive(Plan *plan, GError **error) {
    if (plan->leeways)
        return prepare_wide(plan, error);
    Computation computation = computation_of(plan);
    return adopt(plan, (State){.evaluation = naive_evaluation(&computation, plan->threads)});
}

bool graph_solution_execute(const Plan *plan, GError **error) {
    const State *state = plan->state;
    for (int i = 0; i < state->count; i++)
        if (state->homes[i])
            state->outputs[i].data = *state->homes[i] = plan_workspace(plan, state->offsets[i]);
        else
            state->outputs[i].data = plan->outputs[i].data;
    return state->evaluation->run(state->evaluation, plan->inputs, state->outputs ? state->outputs : plan->outputs,
                                  plan->workspace ? plan_workspace(plan, state->offset) : NULL, error);
}

const Evaluation *graph_op_appeal(const Plan *reference, int output, const Tensor *got, bool not_finite,
                                  GError **error) {
    const Problem *problem = reference->problem;
    int count = problem->input_count;
    Judged judged = judged_of(problem);
    const GraphNode *rulings = NULL;
    const Graph *graph = appeal_graph(&judged, output, count, got->dtype, not_finite, &rulings);
    if (!graph_is_sound(graph, error))
        return NULL;
    Tensor *tensors = ARENA_NEW(problem->arena, Tensor, count + 2);
    memcpy(tensors, reference->inputs, (size_t)count * sizeof *tensors);
    tensors[count] = tensors[count + 1] = *got;
    tensors[count + 1].dtype = DTYPE_UINT8;
    Computation computation = {
        graph, tensors, count + 1, arena_copy(problem->arena, &rulings, sizeof rulings), &tensors[count + 1], 1};
    return wide_evaluation(reference, &computation, true, error);
}

double graph_flops(const Plan *plan) {
    Judged judged = judged_of(plan->problem);
    return graph_operations(judged.graph, judged.results, judged.count);
}

const FusedSolution fused_solution =
    FUSED_SOLUTION("fused", "vector loops over tiles that stay in the cache", PRODUCT_BEST, .rank = 0);

const Solution naive_solution = {.name = "naive",
                                 .summary = "one step and one element at a time, in long double",
                                 .reads_views = true,
                                 .prepare = prepare_naive,
                                 .execute = graph_solution_execute};

const Solution graph_reference = {.name = "reference",
                                  .summary = "the fused steps in float64; for float64 data, the naive ones",
                                  .reads_views = true,
                                  .prepare = prepare_wide,
                                  .execute = graph_solution_execute};
