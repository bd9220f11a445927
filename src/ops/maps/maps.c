#include "ops/maps/maps.h"

#include "ops/old/text.h"

#include <string.h>

const MapDetails *maps_details(const Problem *problem) {
    static const MapDetails usual = {0};
    return problem->op->details ? problem->op->details : &usual;
}

bool maps_infer(InferContext *context, GError **error) {
    return infer_broadcast_inputs(context, infer_output(context, 0), error);
}

static bool is_condition(const Problem *problem, const Operand *input) {
    return problem->op->inputs[input->slot].dtypes == DTYPES(BOOL);
}

/* The first input that is not a condition, or the last if all are. */
static const Operand *leading_input(const Problem *problem) {
    const Operand *input = problem->inputs;
    while (input < &problem->inputs[problem->input_count - 1] && is_condition(problem, input))
        input++;
    return input;
}

static const char *formula_text(const Problem *problem) {
    const MapDetails *details = maps_details(problem);
    const char *chosen = details->choose_formula ? details->choose_formula(problem) : NULL;
    DType dtype = leading_input(problem)->dtype;
    if (!chosen && !dtype_in(dtype, DTYPES_INEXACT))
        chosen = dtype == DTYPE_BOOL ? details->on_bools : details->on_integers;
    return chosen ? chosen : problem->op->summary;
}

static const Term *input_or_attribute(Formula *formula, const char *name, const void *context) {
    const Problem *problem = context;
    for (int i = 0; i < problem->input_count; i++)
        if (strcmp(problem->inputs[i].name, name) == 0)
            return formula_input(formula, i);
    for (const AttrDef *attr = problem->op->attrs; attr && attr->name; attr++)
        if (attr->kind == ATTR_REAL && strcmp(attr->name, name) == 0)
            return formula_constant(formula, G_STRUCT_MEMBER(long double, problem->attrs, attr->offset));
    g_error("the formula of %s names '%s', which is neither an input nor a real attribute", problem->op->name, name);
}

static const Formula *formula_of(const Problem *problem, Arena *arena) {
    Formula *formula = formula_new(arena, problem->compute);
    formula->result = formula_parse(formula, formula_text(problem), input_or_attribute, problem);
    return formula;
}

static bool find_common_dtype(const Problem *problem, DType *common, GError **error) {
    const MapDetails *details = maps_details(problem);
    const Operand *first = leading_input(problem);
    *common = first->dtype;
    for (const Operand *input = first; input < problem->inputs + problem->input_count; input++) {
        if (input->dtype == first->dtype || is_condition(problem, input))
            continue;
        if (!details->mixes || !details->mixes(first->dtype, input->dtype))
            return fail_at(error, STATUS_UNSUPPORTED, input->place,
                           "%s has no kernel for %s in %s with %s in %s; give them the same dtype", problem->op->name,
                           dtype_name(first->dtype), first->name, dtype_name(input->dtype), input->name);
        *common = DTYPE_FLOAT32;
    }
    return true;
}

bool maps_resolve_dtypes(Problem *problem, GError **error) {
    const MapDetails *details = maps_details(problem);
    Operand *y = &problem->outputs[0];
    if (!find_common_dtype(problem, &y->kernel_dtype, error))
        return false;
    problem->compute = y->kernel_dtype == DTYPE_BOOL ? DTYPE_UINT8 : dtype_traits(y->kernel_dtype)->arithmetic;
    if (details->retype && !details->retype(problem, error))
        return false;
    const Formula *formula = formula_of(problem, problem->arena);
    if (term_is_bool(formula->result))
        y->kernel_dtype = DTYPE_BOOL;
    problem->exact |= formula_is_exact(formula);
    problem->either_zero = formula_has_either_zero(formula);
    if (!problem->exact && dtype_in(y->requested, DTYPES_INTEGER | DTYPES(BOOL)))
        return fail_at(error, STATUS_UNSUPPORTED, y->place,
                       "%s rounds its result, so it cannot write y as %s; ask for %s", problem->op->name,
                       dtype_name(y->requested), dtype_name(y->kernel_dtype));
    return true;
}

static MapProblem map_problem(const Plan *plan) {
    const Problem *problem = plan->problem;
    const MapDetails *details = maps_details(problem);
    Tensor *views = arena_copy(plan->arena, plan->inputs, (size_t)problem->input_count * sizeof(Tensor));
    if (details->line_up)
        details->line_up(plan, views);
    for (int i = 0; i < problem->input_count; i++)
        views[i] = broadcast_view(&views[i], &plan->outputs[0]);
    return (MapProblem){formula_of(problem, plan->arena), views};
}

double maps_flops(const Plan *plan) {
    return (double)tensor_count(&plan->outputs[0]) * formula_operations(formula_of(plan->problem, plan->arena));
}

const MapSolution maps_solution =
    MAP_SOLUTION(map_problem, "Vector loops over blocks that stay in the cache, in one pass");
const MapSolution maps_reference = MAP_REFERENCE(map_problem, "One element at a time, in long double");

void maps_append_axes(Tensor *tensor, int rank) {
    while (tensor->rank < rank)
        tensor->shape[tensor->rank++] = 1;
}
