#include "ops/old/map_solutions.h"

#include "kernels/map/map.h"
#include "ops/old/estimate.h"
#include "platform/parallel.h"

#include <string.h>

Tensor broadcast_view(const Tensor *tensor, const Tensor *target) {
    Tensor view = *target;
    view.dtype = tensor->dtype;
    view.data = tensor->data;
    for (int axis = 0; axis < target->rank; axis++) {
        int own = axis - (target->rank - tensor->rank);
        view.strides[axis] = own >= 0 && tensor->shape[own] != 1 ? tensor->strides[own] : 0;
    }
    return view;
}

typedef struct {
    const Map *map;
    size_t scratch_offset;
    const void **inputs;
} EngineState;

static MapProblem describe(const Plan *plan) {
    return ((const MapSolution *)plan->solution)->describe(plan);
}

bool map_solution_prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    MapProblem problem = describe(plan);
    int input_count = plan->problem->input_count;
    MapLayout layout = map_layout(plan->arena, &plan->outputs[0], problem.views, input_count);
    EngineState *state = ARENA_NEW(plan->arena, EngineState, 1);
    state->map = map_new(problem.formula, &layout, plan->isa, plan->threads);
    state->scratch_offset = plan_reserve(plan, map_scratch_bytes(state->map));
    state->inputs = ARENA_NEW(plan->arena, const void *, input_count);
    plan->state = state;
    return true;
}

bool map_solution_execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const EngineState *state = plan->state;
    for (int i = 0; i < plan->problem->input_count; i++)
        state->inputs[i] = plan->inputs[i].data;
    void *scratch = plan->workspace ? plan_workspace(plan, state->scratch_offset) : NULL;
    map_run(state->map, plan->outputs[0].data, state->inputs, scratch);
    return true;
}

enum { REFERENCE_TASK = 4096 }; /* elements */

typedef struct {
    const Formula *formula;
    Tensor *views;
    size_t terms_offset, terms_bytes; /* per thread */
} ReferenceState;

bool map_reference_prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    MapProblem problem = describe(plan);
    ReferenceState *state = ARENA_NEW(plan->arena, ReferenceState, 1);
    state->formula = problem.formula;
    state->views = arena_copy(plan->arena, problem.views, (size_t)plan->problem->input_count * sizeof(Tensor));
    /* The gap keeps threads off each other's cache lines. */
    state->terms_bytes = (size_t)problem.formula->count * sizeof(Outcome) + (size_t)2 * WORKSPACE_ALIGNMENT;
    state->terms_offset = plan_reserve(plan, state->terms_bytes * (size_t)plan->threads);
    plan->state = state;
    return true;
}

/* Long double would not keep the bits of a NaN. Returns whether the formula is a plain copy. */
static bool copy_element(const ReferenceState *state, const Tensor *output, int64_t index) {
    const Term *result = state->formula->result;
    const Tensor *from = &state->views[result->input];
    if (result->kind != TERM_INPUT || from->dtype != output->dtype ||
        !dtype_holds(state->formula->compute, from->dtype))
        return false;
    int64_t size = dtype_size(from->dtype);
    memcpy((char *)output->data + index * size, (const char *)from->data + tensor_offset(from, index) * size,
           (size_t)size);
    return true;
}

static void reference_task(const void *context, int64_t task, int worker) {
    const Plan *plan = context;
    const ReferenceState *state = plan->state;
    const Tensor *output = &plan->outputs[0];
    Evaluation evaluation = {.inputs = state->views,
                             .terms = plan_workspace(plan, state->terms_offset + (size_t)worker * state->terms_bytes)};
    int64_t end = MIN(tensor_count(output), (task + 1) * REFERENCE_TASK);
    for (int64_t index = task * REFERENCE_TASK; index < end; index++) {
        if (copy_element(state, output, index))
            continue;
        const Outcome *result = (plan->leeways ? formula_estimate : formula_value)(state->formula, &evaluation, index);
        tensor_set(output, index, estimate_output(result->value, state->formula->compute, output->dtype));
        if (plan->leeways)
            estimate_leeway(result, state->formula->compute, output->dtype, plan->leeways, index);
    }
}

bool map_reference_execute(const Plan *plan, G_GNUC_UNUSED GError **error) {
    const ReferenceState *state = plan->state;
    for (int i = 0; i < plan->problem->input_count; i++)
        state->views[i].data = plan->inputs[i].data;
    parallel_for(plan->threads, divide_up(tensor_count(&plan->outputs[0]), REFERENCE_TASK), reference_task, plan);
    return true;
}

Scalar map_reference_input(const Plan *executed, int input, int64_t index) {
    return tensor_get(&((const ReferenceState *)executed->state)->views[input], index);
}
