/* Reduction: d = alpha * opReduce(opA(a)) + beta * opC(c). */
#include "ops/library/algebra/algebra.h"
#include "ops/op.h"
#include "ops/solutions.h"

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

static bool infer_kept_modes(InferContext *context, GError **error) {
    const Problem *problem = context->problem;
    Labelled inputs[ALGEBRA_MAX_INPUTS], d = algebra_labelled_output(problem);
    int count = algebra_labelled_inputs(problem, inputs);
    if (count == 1 && !problem_attr_given(problem, d.modes))
        return invalid_at(error, problem->place,
                          "modeD is missing; without c, list the modes that d keeps, or \"\" to reduce them all");
    return modes_infer(context, inputs, count, d, error) &&
           modes_require_kept(problem, inputs + 1, count - 1, d, error) && require_terms(context, inputs[0], d, error);
}

/* alpha * opReduce(opA(a)), along d's modes. */
static const GraphNode *reduced_term(Problem *problem, ModeSpace space) {
    Graph *graph = problem_graph(problem);
    const AlgebraAttrs *attrs = problem->attrs;
    if (attrs->a.scale == 0)
        return graph_constant(graph, problem->compute, 0);
    AxisSet axes = mode_space_add(&space, &attrs->a.modes, NULL);
    const GraphNode *folded = graph_reduce(graph, algebra_operand(problem, 0, &space), combine_of(attrs), axes);
    return algebra_scaled(problem, attrs->a.scale, graph_squeeze(graph, folded, axes));
}

static bool build_reduction(Problem *problem, G_GNUC_UNUSED GError **error) {
    ModeSpace d = mode_space_of(algebra_labelled_output(problem).modes);
    const GraphNode *result = reduced_term(problem, d);
    if (problem->input_count > 1)
        result = graph_binary(problem_graph(problem), PRIMITIVE_ADD, result, algebra_term(problem, 1, &d));
    return algebra_finish(problem, result);
}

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
    .example = "modeA=mn modeD=m",
    .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES}, {.name = "c", .dtypes = ALGEBRA_DTYPES, .kind = SLOT_OPTIONAL}},
    .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}},
    .attrs = reduction_attrs,
    .attrs_size = sizeof(AlgebraAttrs),
    .infer = infer_kept_modes,
    .resolve_dtypes = algebra_resolve_dtypes,
    .build = build_reduction,
    .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
}};
REGISTER_OPERATORS(operators);
