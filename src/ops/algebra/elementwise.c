/* ElementwiseBinary: d = opAC(alpha * opA(a), gamma * opC(c)). */
#include "ops/algebra/algebra.h"
#include "ops/engines/map/solutions.h"
#include "ops/op.h"

static bool elementwise_infer(InferContext *context, GError **error) {
    const Problem *problem = context->problem;
    if (!algebra_has_modes(problem))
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

static MapProblem binary_problem(const Plan *plan) {
    const AlgebraAttrs *attrs = plan->attrs;
    Formula *formula = formula_new(plan->arena, plan->problem->compute);
    const Term *a = algebra_input_term(formula, plan->problem, 0);
    const Term *c = algebra_input_term(formula, plan->problem, 1);
    formula->result = formula_binary(formula, primitive_named(algebra_binary_names[attrs->combine]), a, c);
    return (MapProblem){formula, aligned_inputs(plan)};
}

static bool prepare_map(Plan *plan, G_GNUC_UNUSED GError **error) {
    map_solution_prepare(plan, binary_problem(plan));
    return true;
}

static bool prepare_reference(Plan *plan, G_GNUC_UNUSED GError **error) {
    map_reference_prepare(plan, binary_problem(plan));
    return true;
}

static double binary_flops(const Plan *plan) {
    return formula_operations(binary_problem(plan).formula) * (double)tensor_count(&plan->outputs[0]);
}

static const Solution map = {.name = "map",
                             .summary = "vector loops over blocks in L1, with tiled transposes",
                             .reads_views = true,
                             .prepare = prepare_map,
                             .execute = map_solution_execute};

static const Solution reference = {.name = "reference",
                                   .summary = "one element at a time, in long double",
                                   .reads_views = true,
                                   .prepare = prepare_reference,
                                   .execute = map_reference_execute};

#define FIELD(name) offsetof(AlgebraAttrs, name)

static const AttrDef binary_attrs[] = {
    ALGEBRA_INPUT_ATTRS(a, "A", "alpha"),
    ALGEBRA_INPUT_ATTRS(c, "C", "gamma"),
    {.name = "opAC",
     .kind = ATTR_CHOICE,
     .offset = FIELD(combine),
     .fallback = "add",
     .summary = "combines the two",
     .choices = algebra_binary_names},
    ALGEBRA_OUTPUT_ATTRS,
};

static const OpDef operators[] = {{
    .name = "ElementwiseBinary",
    .summary = "d = opAC(alpha * opA(a), gamma * opC(c)), in any order of modes",
    .inputs = {{.name = "a", .dtypes = DTYPES_FLOAT}, {.name = "c", .dtypes = DTYPES_FLOAT}},
    .outputs = {{.name = "d", .dtypes = DTYPES_FLOAT}},
    .attrs = binary_attrs,
    .attrs_size = sizeof(AlgebraAttrs),
    .infer = elementwise_infer,
    .resolve_dtypes = algebra_resolve_dtypes,
    .solutions = {&map, &reference},
    .flops = binary_flops,
}};
REGISTER_OPERATORS(operators);
