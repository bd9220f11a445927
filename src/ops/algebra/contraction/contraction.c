/* Contraction: d = alpha * sum(opA(a) * opB(b)) + beta * opC(c). */
#include "ops/algebra/contraction/solutions.h"
#include "ops/algebra/contraction/space.h"
#include "ops/op.h"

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

/* A multiplication and an addition a term, which take four times as many real operations if complex. */
static double contraction_flops(const Plan *plan) {
    Space space = space_of(plan);
    if (!space.sums)
        return 0;
    double terms = (double)space_volume(&space, space.batch | space.rows | space.columns) *
                   (double)space_volume(&space, space.depth);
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
    .inputs = {{.name = "a", .dtypes = ALGEBRA_DTYPES},
               {.name = "b", .dtypes = ALGEBRA_DTYPES},
               {.name = "c", .dtypes = ALGEBRA_DTYPES, .kind = SLOT_OPTIONAL}},
    .outputs = {{.name = "d", .dtypes = ALGEBRA_DTYPES}},
    .attrs = contraction_attrs,
    .attrs_size = sizeof(AlgebraAttrs),
    .infer = contraction_infer,
    .resolve_dtypes = algebra_resolve_dtypes,
    .solutions = {&contraction_blocks, &contraction_gemm, &contraction_direct, &contraction_reference},
    .flops = contraction_flops,
}};
REGISTER_OPERATORS(operators);
