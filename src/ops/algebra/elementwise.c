/* Permutation, ElementwiseBinary and ElementwiseTrinary: one formula over one, two or three inputs. */
#include "ops/algebra/algebra.h"
#include "ops/old/map_solutions.h"
#include "ops/op.h"

static bool elementwise_infer(InferContext *context, GError **error) {
    const Problem *problem = context->problem;
    if (problem->input_count > 1 && !algebra_has_modes(problem))
        return infer_broadcast_inputs(context, infer_output(context, 0), error);
    Labelled inputs[ALGEBRA_MAX_INPUTS], output = algebra_labelled_output(problem);
    int count = algebra_labelled_inputs(problem, inputs);
    return modes_infer(context, inputs, count, output, error) &&
           modes_require_kept(problem, inputs, count, output, error);
}

static const Tensor *aligned_inputs(const Plan *plan) {
    const Problem *problem = plan->problem;
    Labelled inputs[ALGEBRA_MAX_INPUTS], output = algebra_labelled_output(problem);
    int count = algebra_labelled_inputs(problem, inputs);
    Tensor *views = ARENA_NEW(plan->arena, Tensor, count);
    for (int i = 0; i < count; i++)
        views[i] = algebra_has_modes(problem)
                       ? modes_view(&plan->inputs[i], inputs[i].modes, &plan->outputs[0], output.modes)
                       : broadcast_view(&plan->inputs[i], &plan->outputs[0]);
    return views;
}

static MapProblem map_problem(const Plan *plan) {
    const AlgebraAttrs *attrs = plan->attrs;
    const Problem *problem = plan->problem;
    Formula *formula = formula_new(plan->arena, problem->compute);
    const Term *result = algebra_input_term(formula, problem, 0);
    for (int i = 1; i < problem->input_count; i++) {
        int combine = i == problem->input_count - 1 ? attrs->combine : attrs->combine_ab;
        result = formula_binary(formula, primitive_named(algebra_binary_names[combine]), result,
                                algebra_input_term(formula, problem, i));
    }
    formula->result = result;
    return (MapProblem){formula, aligned_inputs(plan)};
}

static double elementwise_flops(const Plan *plan) {
    return formula_operations(map_problem(plan).formula) * (double)tensor_count(&plan->outputs[0]);
}

static const MapSolution map = MAP_SOLUTION(map_problem, "vector loops over blocks in L1, with tiled transposes");
static const MapSolution reference = MAP_REFERENCE(map_problem, "one element at a time, in long double");

/* clang-format off */
#define COMBINE_ATTR(attribute, field, text) \
    {.name = (attribute), .kind = ATTR_CHOICE, .offset = offsetof(AlgebraAttrs, field), .fallback = "add", \
     .summary = (text), .choices = algebra_binary_names, .why_not = algebra_arity}
/* clang-format on */

static const AttrDef permutation_attrs[] = {
    ALGEBRA_INPUT_ATTRS(a, "A", "alpha"),
    ALGEBRA_OUTPUT_ATTRS,
};

static const AttrDef binary_attrs[] = {
    ALGEBRA_INPUT_ATTRS(a, "A", "alpha"),
    ALGEBRA_INPUT_ATTRS(c, "C", "gamma"),
    COMBINE_ATTR("opAC", combine, "combines the two"),
    ALGEBRA_OUTPUT_ATTRS,
};

static const AttrDef trinary_attrs[] = {
    ALGEBRA_INPUT_ATTRS(a, "A", "alpha"),
    ALGEBRA_INPUT_ATTRS(b, "B", "beta"),
    ALGEBRA_INPUT_ATTRS(c, "C", "gamma"),
    COMBINE_ATTR("opAB", combine_ab, "combines a and b"),
    COMBINE_ATTR("opABC", combine, "combines that result and c"),
    ALGEBRA_OUTPUT_ATTRS,
};

/* A permutation in which no step rounds is judged as a copy is. */
static bool permutation_resolve_dtypes(Problem *problem, GError **error) {
    if (!algebra_resolve_dtypes(problem, error))
        return false;
    Formula *formula = formula_new(problem->arena, problem->compute);
    formula->result = algebra_input_term(formula, problem, 0);
    problem->exact = formula_is_exact(formula);
    problem->either_zero = formula_has_either_zero(formula) || formula->result->kind == TERM_CONSTANT;
    return true;
}

static const OpDef operators[] = {
    {
        .name = "Permutation",
        .summary = "d = alpha * opA(a), in another order of modes",
        .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES}},
        .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}},
        .attrs = permutation_attrs,
        .attrs_size = sizeof(AlgebraAttrs),
        .infer = elementwise_infer,
        .resolve_dtypes = permutation_resolve_dtypes,
        .solutions = {&map.base, &reference.base},
        .flops = elementwise_flops,
    },
    {
        .name = "ElementwiseBinary",
        .summary = "d = opAC(alpha * opA(a), gamma * opC(c)), in any order of modes",
        .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES}, {.name = "c", .dtypes = ALGEBRA_DTYPES}},
        .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}},
        .attrs = binary_attrs,
        .attrs_size = sizeof(AlgebraAttrs),
        .infer = elementwise_infer,
        .resolve_dtypes = algebra_resolve_dtypes,
        .solutions = {&map.base, &reference.base},
        .flops = elementwise_flops,
    },
    {
        .name = "ElementwiseTrinary",
        .summary = "d = opABC(opAB(alpha * opA(a), beta * opB(b)), gamma * opC(c))",
        .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES},
                   {.name = "b", .dtypes = ALGEBRA_DTYPES},
                   {.name = "c", .dtypes = ALGEBRA_DTYPES}},
        .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}},
        .attrs = trinary_attrs,
        .attrs_size = sizeof(AlgebraAttrs),
        .infer = elementwise_infer,
        .resolve_dtypes = algebra_resolve_dtypes,
        .solutions = {&map.base, &reference.base},
        .flops = elementwise_flops,
    },
};
REGISTER_OPERATORS(operators);
