/* Reduction: d = alpha * opReduce(opA(a)) + beta * opC(c). */
#include "ops/algebra/algebra.h"
#include "ops/old/reduce_solutions.h"
#include "ops/op.h"

static const char *const reduce_names[] = {"add", "mul", "max", "min", NULL};

static Primitive combine_of(const AlgebraAttrs *attrs) {
    return primitive_named(reduce_names[attrs->combine]);
}

static bool chooses(const AlgebraAttrs *attrs) {
    return combine_of(attrs) == PRIMITIVE_MAX || combine_of(attrs) == PRIMITIVE_MIN;
}

static bool require_terms(InferContext *context, Labelled a, Labelled d, GError **error) {
    const Problem *problem = context->problem;
    const AlgebraAttrs *attrs = problem->attrs;
    for (int axis = 0; chooses(attrs) && axis < a.modes->count; axis++) {
        if (mode_axis(d.modes, a.modes->labels[axis]) < 0 &&
            !infer_require(context, a.operand->shape.dims[axis], IS_ABOVE, dim_constant(0)))
            return invalid_at(error, problem_attr_place(problem, &attrs->combine),
                              "mode '%s' of a has extent 0, and there is no %s of nothing; give it an element or "
                              "keep it in %s",
                              a.modes->labels[axis], reduce_names[attrs->combine], d.attribute);
    }
    return true;
}

static bool reduction_infer(InferContext *context, GError **error) {
    const Problem *problem = context->problem;
    Labelled inputs[ALGEBRA_MAX_INPUTS], d = algebra_labelled_output(problem);
    int count = algebra_labelled_inputs(problem, inputs);
    if (count == 1 && !problem_attr_given(problem, d.modes))
        return invalid_at(error, problem->place,
                          "modeD is missing; without c, list the modes that d keeps, or \"\" to reduce them all");
    return modes_infer(context, inputs, count, d, error) &&
           modes_require_kept(problem, inputs + 1, count - 1, d, error) && require_terms(context, inputs[0], d, error);
}

static MapOperand operand_along(const Tensor *tensor, const Modes *modes, const char *const *labels, int rank) {
    MapOperand operand = {.dtype = tensor->dtype};
    for (int axis = 0; axis < rank; axis++) {
        int own = mode_axis(modes, labels[axis]);
        operand.strides[axis] = own < 0 ? 0 : tensor->strides[own];
    }
    return operand;
}

/* The loops are d's modes and then, unless a is left unread, the rest of a's. */
static ReducePass lay_out(const Plan *plan) {
    Labelled inputs[ALGEBRA_MAX_INPUTS], d = algebra_labelled_output(plan->problem);
    ReducePass pass = {.input_count = algebra_labelled_inputs(plan->problem, inputs)};
    const AlgebraInput *a = &((const AlgebraAttrs *)plan->attrs)->a;
    const char *labels[MAP_MAX_RANK] = {0};
    for (; pass.rank < d.modes->count; pass.rank++) {
        labels[pass.rank] = d.modes->labels[pass.rank];
        pass.extents[pass.rank] = plan->outputs[0].shape[pass.rank];
    }
    for (int axis = 0; a->scale != 0 && axis < a->modes.count; axis++) {
        if (mode_axis(d.modes, a->modes.labels[axis]) >= 0)
            continue;
        labels[pass.rank] = a->modes.labels[axis];
        pass.extents[pass.rank] = plan->inputs[0].shape[axis];
        pass.reduced[pass.rank++] = true;
    }
    pass.output = operand_along(&plan->outputs[0], d.modes, labels, pass.rank);
    pass.inputs = ARENA_NEW(plan->arena, MapOperand, pass.input_count);
    for (int i = 0; i < pass.input_count; i++)
        pass.inputs[i] = operand_along(&plan->inputs[i], inputs[i].modes, labels, pass.rank);
    return pass;
}

static const Formula *prologue_of(const Plan *plan) {
    const AlgebraInput *a = &((const AlgebraAttrs *)plan->attrs)->a;
    Formula *formula = formula_new(plan->arena, plan->problem->compute);
    formula->result = a->scale == 0 ? formula_constant(formula, 0)
                                    : formula_unary(formula, primitive_named(algebra_unary_names[a->unary]),
                                                    formula_input(formula, 0));
    return formula;
}

static const Formula *epilogue_of(const Plan *plan) {
    const Problem *problem = plan->problem;
    Scalar alpha = ((const AlgebraAttrs *)plan->attrs)->a.scale;
    Formula *formula = formula_new(plan->arena, problem->compute);
    const Term *reduced = formula_scaled(formula, alpha, formula_input(formula, problem->input_count));
    formula->result = problem->input_count == 1
                          ? reduced
                          : formula_binary(formula, PRIMITIVE_ADD, reduced, algebra_input_term(formula, problem, 1));
    return formula;
}

static ReduceProblem reduction_problem(const Plan *plan) {
    ReducePass pass = lay_out(plan);
    pass.prologue = prologue_of(plan);
    pass.combine = combine_of(plan->attrs);
    pass.epilogue = epilogue_of(plan);
    return (ReduceProblem){.count = 1, .passes = {pass}, .targets = {0}};
}

static double reduction_flops(const Plan *plan) {
    return (formula_operations(prologue_of(plan)) + 1) * (double)tensor_count(&plan->inputs[0]) +
           formula_operations(epilogue_of(plan)) * (double)tensor_count(&plan->outputs[0]);
}

static const ReduceSolution reduce = REDUCE_SOLUTION(reduction_problem, "vector loops over tiles, combined pairwise");
static const ReduceSolution reference = REDUCE_REFERENCE(reduction_problem, "one term at a time, in long double");

static const AttrDef reduction_attrs[] = {
    ALGEBRA_INPUT_ATTRS(a, "A", "alpha"),
    ALGEBRA_INPUT_ATTRS(c, "C", "beta"),
    {.name = "opReduce",
     .kind = ATTR_CHOICE,
     .offset = offsetof(AlgebraAttrs, combine),
     .fallback = "add",
     .summary = "combines opA(a) over the modes that d lacks",
     .choices = reduce_names},
    ALGEBRA_OUTPUT_ATTRS,
};

static const OpDef operators[] = {{
    .name = "Reduction",
    .summary = "d = alpha * opReduce(opA(a)) + beta * opC(c), over the modes that d lacks",
    .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES}, {.name = "c", .dtypes = ALGEBRA_DTYPES, .kind = SLOT_OPTIONAL}},
    .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}},
    .attrs = reduction_attrs,
    .attrs_size = sizeof(AlgebraAttrs),
    .infer = reduction_infer,
    .resolve_dtypes = algebra_resolve_dtypes,
    .solutions = {&reduce.base, &reference.base},
    .flops = reduction_flops,
}};
REGISTER_OPERATORS(operators);
