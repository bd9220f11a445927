/* Contraction: d = alpha * sum(opA(a) * opB(b)) + beta * opC(c). */
#include "kernels/product/contraction.h"
#include "ops/library/algebra/algebra.h"
#include "ops/op.h"

enum { INPUT_A, INPUT_B, INPUT_C };

static bool check_c_is_kept(const Problem *problem, Labelled c, Labelled output, GError **error) {
    for (int axis = 0; axis < c.modes->count; axis++)
        if (mode_axis(output.modes, c.modes->labels[axis]) < 0)
            return invalid_at(error, problem_attr_place(problem, c.modes),
                              "mode '%s' of c is not a mode of d, and c is added after the sum; list it in modeD",
                              c.modes->labels[axis]);
    return true;
}

static bool contraction_infer(InferContext *context, GError **error) {
    const Problem *problem = context->problem;
    const AlgebraAttrs *attrs = context->attrs;
    Labelled inputs[ALGEBRA_MAX_INPUTS], output = algebra_labelled_output(problem);
    int count = algebra_labelled_inputs(problem, inputs);
    bool has_c = count > INPUT_C;
    if (!has_c && !problem_attr_given(problem, &attrs->mode_d))
        return invalid_at(error, problem->place,
                          "modeD is missing, and there is no c to take it from; list the modes to keep, or \"\" "
                          "to sum over all");
    return modes_infer(context, inputs, count, output, error) &&
           (!has_c || check_c_is_kept(problem, inputs[INPUT_C], output, error));
}

static const AlgebraInput *factor_attrs(const Problem *problem, int input) {
    const AlgebraAttrs *attrs = problem->attrs;
    return input == INPUT_A ? &attrs->a : &attrs->b;
}

/* False if alpha is 0 or there are no terms: a and b are then left unread. */
static bool has_products(const Problem *problem) {
    bool any = factor_attrs(problem, INPUT_A)->scale != 0;
    const Operand *operands[] = {&problem->inputs[INPUT_A], &problem->inputs[INPUT_B], problem->outputs};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        for (int axis = 0; axis < operands[i]->shape.rank; axis++)
            any &= !dim_is(operands[i]->shape.dims[axis], 0);
    return any;
}

/* A matrix unit takes its operands in 16 bits, so a kernel may round what opA and opB give. */
static bool takes_halves(const Problem *problem) {
    return problem->compute == DTYPE_FLOAT32 && dtype_in(problem->inputs[INPUT_A].dtype, DTYPES_HALF) &&
           dtype_in(problem->inputs[INPUT_B].dtype, DTYPES_HALF);
}

/* opA(a) or opB(b) along the space, summed over the modes that only it has. */
static const GraphNode *factor(Problem *problem, int input, ModeSpace space) {
    Graph *graph = problem_graph(problem);
    const AlgebraInput *attrs = factor_attrs(problem, input);
    AxisSet own = mode_space_add(&space, &attrs->modes, NULL);
    const GraphNode *x = algebra_operand(problem, input, &space);
    if (takes_halves(problem) && primitive_def(algebra_unary(attrs))->roundings > 0)
        x = node_held_in(graph, x, problem->inputs[input].dtype);
    return graph_squeeze(graph, graph_reduce(graph, x, PRIMITIVE_ADD, own), own);
}

/* alpha * sum(opA(a) * opB(b)), along d's modes. */
static const GraphNode *product_term(Problem *problem, ModeSpace space) {
    Graph *graph = problem_graph(problem);
    const AlgebraAttrs *attrs = problem->attrs;
    if (!has_products(problem))
        return graph_constant(graph, problem->compute, 0);
    AxisSet summed = mode_space_add(&space, &attrs->a.modes, &attrs->b.modes);
    const GraphNode *a = factor(problem, INPUT_A, space), *b = factor(problem, INPUT_B, space);
    return algebra_scaled(problem, attrs->a.scale, graph_squeeze(graph, graph_contract(graph, a, b, summed), summed));
}

static bool build_contraction(Problem *problem, G_GNUC_UNUSED GError **error) {
    const AlgebraAttrs *attrs = problem->attrs;
    ModeSpace d = mode_space_of(algebra_labelled_output(problem).modes);
    const GraphNode *result = product_term(problem, d);
    if (problem->input_count > INPUT_C && attrs->c.scale != 0)
        result = graph_binary(problem_graph(problem), PRIMITIVE_ADD, result, algebra_term(problem, INPUT_C, &d));
    return algebra_finish(problem, result);
}

static MapOperand operand_along(const Tensor *tensor, const Modes *modes, const ModeSpace *space) {
    MapOperand operand = {.dtype = tensor->dtype};
    for (int axis = 0; axis < space->count; axis++) {
        int own = mode_axis(modes, space->labels[axis]);
        operand.strides[axis] = own < 0 ? 0 : tensor->strides[own];
    }
    return operand;
}

static const Formula *unary_formula(const Plan *plan, Primitive unary, int input) {
    Formula *formula = formula_new(plan->arena, plan->problem->compute);
    formula->result = formula_unary(formula, unary, formula_input(formula, input));
    return formula;
}

/* The sum of products alone, without the modes that only one factor has. */
static ContractionPass product_pass(const Plan *plan) {
    const AlgebraAttrs *attrs = plan->attrs;
    const Modes *a = &attrs->a.modes, *b = &attrs->b.modes, *d = algebra_labelled_output(plan->problem).modes;
    ModeSpace space = mode_space_of(d);
    mode_space_add(&space, a, b);
    MapOperand factors[] = {operand_along(&plan->inputs[INPUT_A], a, &space),
                            operand_along(&plan->inputs[INPUT_B], b, &space)};
    ContractionPass pass = {.rank = space.count,
                            .output = operand_along(plan->outputs, d, &space),
                            .inputs = arena_copy(plan->arena, factors, sizeof factors),
                            .input_count = CONTRACTION_FACTORS,
                            .left = unary_formula(plan, algebra_unary(&attrs->a), 0),
                            .right = unary_formula(plan, algebra_unary(&attrs->b), 0),
                            .epilogue = unary_formula(plan, PRIMITIVE_IDENTITY, CONTRACTION_FACTORS)};
    for (int axis = 0; axis < space.count; axis++) {
        pass.summed[axis] = axis >= d->count;
        pass.extents[axis] = pass.summed[axis] ? plan->inputs[INPUT_A].shape[mode_axis(a, space.labels[axis])]
                                               : plan->outputs[0].shape[axis];
    }
    return pass;
}

static bool is_best_method(const Plan *plan) {
    ContractionPass pass = product_pass(plan);
    return has_products(plan->problem) &&
           contraction_best_method(&pass, plan->isa) == ((const FusedSolution *)plan->solution)->products;
}

static const char *gemm_declines(const Plan *plan) {
    return dtype_in(plan->problem->compute, DTYPES_INEXACT) ? NULL : "OpenBLAS has no integer products";
}

static const FusedSolution blocks = FUSED_SOLUTION(
    "blocks", "blocks of the result held in registers, for integers, small or thin matrices, and any with AVX-512",
    PRODUCT_BLOCKS, .worthwhile = is_best_method);
static const FusedSolution gemm = FUSED_SOLUTION("gemm", "tiles of OpenBLAS GEMM, permuting only operands that need it",
                                                 PRODUCT_GEMM, .declines = gemm_declines, .worthwhile = is_best_method);
static const FusedSolution direct =
    FUSED_SOLUTION("direct", "vector loops that sum products in place, without OpenBLAS", PRODUCT_DIRECT, .rank = 0);

/* A multiplication and an addition a term, which take four times as many real operations if complex. A mode that only
 * one factor has is summed before that. As for a GEMM, the graph's other steps do not count. */
static double contraction_flops(const Plan *plan) {
    const AlgebraAttrs *attrs = plan->attrs;
    const Modes *a = &attrs->a.modes, *b = &attrs->b.modes, *d = algebra_labelled_output(plan->problem).modes;
    double terms = has_products(plan->problem);
    for (int axis = 0; axis < a->count; axis++)
        if (mode_axis(b, a->labels[axis]) >= 0 || mode_axis(d, a->labels[axis]) >= 0)
            terms *= (double)plan->inputs[INPUT_A].shape[axis];
    for (int axis = 0; axis < b->count; axis++)
        if (mode_axis(a, b->labels[axis]) < 0 && mode_axis(d, b->labels[axis]) >= 0)
            terms *= (double)plan->inputs[INPUT_B].shape[axis];
    return terms * (dtype_in(plan->problem->compute, DTYPES_COMPLEX) ? 8 : 2);
}

static const AttrDef contraction_attrs[] = {
    {.name = "alpha",
     .kind = ATTR_COMPLEX,
     .offset = offsetof(AlgebraAttrs, a.scale),
     .fallback = "1",
     .summary = "scales the sum; 0 leaves a and b unread"},
    {.name = "opA",
     .kind = ATTR_CHOICE,
     .offset = offsetof(AlgebraAttrs, a.unary),
     .fallback = "identity",
     .summary = "applied to a",
     .choices = algebra_unary_names,
     .why_not = algebra_arity},
    {.name = "modeA",
     .kind = ATTR_MODES,
     .offset = offsetof(AlgebraAttrs, a.modes),
     .summary = "labels the dimensions of a"},
    {.name = "opB",
     .kind = ATTR_CHOICE,
     .offset = offsetof(AlgebraAttrs, b.unary),
     .fallback = "identity",
     .summary = "applied to b",
     .choices = algebra_unary_names,
     .why_not = algebra_arity},
    {.name = "modeB",
     .kind = ATTR_MODES,
     .offset = offsetof(AlgebraAttrs, b.modes),
     .summary = "labels the dimensions of b"},
    ALGEBRA_INPUT_ATTRS(c, "C", "beta"),
    ALGEBRA_OUTPUT_ATTRS,
};

static const OpDef operators[] = {{
    .name = "Contraction",
    .summary = "d = alpha * sum(opA(a) * opB(b)) + beta * opC(c), over the modes that d lacks",
    .example = "a=48,256 b=256,64 modeA=mk modeB=kn modeD=mn",
    .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES},
               {.name = "b", .dtypes = ALGEBRA_DTYPES},
               {.name = "c", .dtypes = ALGEBRA_DTYPES, .kind = SLOT_OPTIONAL}},
    .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}},
    .attrs = contraction_attrs,
    .attrs_size = sizeof(AlgebraAttrs),
    .infer = contraction_infer,
    .resolve_dtypes = algebra_resolve_dtypes,
    .build = build_contraction,
    .solutions = {&blocks.base, &gemm.base, &direct.base, GRAPH_REFERENCES},
    .flops = contraction_flops,
}};
REGISTER_OPERATORS(operators);
