/* Permutation, ElementwiseBinary and ElementwiseTrinary: one formula over one, two or three inputs. */
#include "ops/library/algebra/algebra.h"
#include "ops/op.h"
#include "ops/solutions.h"

static bool elementwise_infer(InferContext *context, GError **error) {
    const Problem *problem = context->problem;
    if (problem->input_count > 1 && !algebra_has_modes(problem))
        return infer_broadcast_inputs(context, infer_output(context, 0), error);
    Labelled inputs[ALGEBRA_MAX_INPUTS], output = algebra_labelled_output(problem);
    int count = algebra_labelled_inputs(problem, inputs);
    return modes_infer(context, inputs, count, output, error) &&
           modes_require_kept(problem, inputs, count, output, error);
}

static bool build_elementwise(Problem *problem, G_GNUC_UNUSED GError **error) {
    const AlgebraAttrs *attrs = problem->attrs;
    ModeSpace d = mode_space_of(algebra_labelled_output(problem).modes);
    const ModeSpace *space = algebra_has_modes(problem) ? &d : NULL;
    const GraphNode *result = algebra_term(problem, 0, space);
    for (int i = 1; i < problem->input_count; i++) {
        int combine = i == problem->input_count - 1 ? attrs->combine : attrs->combine_ab;
        result = graph_binary(problem_graph(problem), primitive_named(algebra_binary_names[combine]), result,
                              algebra_term(problem, i, space));
    }
    return algebra_finish(problem, result);
}

/* clang-format off */
#define COMBINE_ATTR(attribute, field, text) \
    {.name = (attribute), .kind = ATTR_CHOICE, .offset = offsetof(AlgebraAttrs, field), .fallback = "add", \
     .summary = (text), .choices = algebra_binary_names, .why_not = algebra_arity}
#define ELEMENTWISE_MEMBERS \
    .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}}, .attrs_size = sizeof(AlgebraAttrs), \
    .infer = elementwise_infer, .resolve_dtypes = algebra_resolve_dtypes, .build = build_elementwise, \
    .solutions = {&map_solution.base, GRAPH_REFERENCES}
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

static const OpDef operators[] = {
    {
        .name = "Permutation",
        .summary = "d = alpha * opA(a), in another order of modes",
        .example = "modeA=mn modeD=nm",
        .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES}},
        .attrs = permutation_attrs,
        ELEMENTWISE_MEMBERS,
    },
    {
        .name = "ElementwiseBinary",
        .summary = "d = opAC(alpha * opA(a), gamma * opC(c)), in any order of modes",
        .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES}, {.name = "c", .dtypes = ALGEBRA_DTYPES}},
        .attrs = binary_attrs,
        ELEMENTWISE_MEMBERS,
    },
    {
        .name = "ElementwiseTrinary",
        .summary = "d = opABC(opAB(alpha * opA(a), beta * opB(b)), gamma * opC(c))",
        .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES},
                   {.name = "b", .dtypes = ALGEBRA_DTYPES},
                   {.name = "c", .dtypes = ALGEBRA_DTYPES}},
        .attrs = trinary_attrs,
        ELEMENTWISE_MEMBERS,
    },
};
REGISTER_OPERATORS(operators);
