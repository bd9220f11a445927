/* ReduceVar and ReduceStdV2: the mean first, and then the squared distances from it, all in double precision. */
#include "ops/reductions/family.h"

enum { MAX_CENTRES = 2 };

/* x, less the results of earlier passes. */
static Formula *deviation(const Passes *passes, const int *centres, int count) {
    bool is_complex = dtype_in(passes->plan->inputs[0].dtype, DTYPES_COMPLEX);
    Formula *formula = passes_formula(passes, is_complex ? DTYPE_COMPLEX128 : DTYPE_FLOAT64);
    for (int i = 0; i < count; i++)
        passes_then(formula, PRIMITIVE_SUB, formula_input(formula, centres[i]));
    return formula;
}

static int add_mean(Passes *passes, const Formula *terms) {
    Formula *mean = passes_epilogue(passes, terms->compute);
    passes_then(mean, PRIMITIVE_DIV, formula_constant(mean, passes->count));
    return passes_reduce(passes, terms, PRIMITIVE_ADD, mean, REDUCE_TEMPORARY);
}

static void write_spread(Passes *passes, bool takes_root) {
    const Plan *plan = passes->plan;
    const ReductionAttrs *attrs = plan->attrs;

    /* Data that is double already leaves the mean no spare digits, so a second pass finds what rounding it lost. */
    int centres[MAX_CENTRES], count = dtype_traits(plan->inputs[0].dtype)->component == DTYPE_FLOAT64 ? MAX_CENTRES : 1;
    for (int i = 0; i < count; i++)
        centres[i] = add_mean(passes, deviation(passes, centres, i));

    Formula *square = deviation(passes, centres, count);
    bool is_complex = dtype_in(square->compute, DTYPES_COMPLEX);
    passes_then(square, PRIMITIVE_MUL,
                is_complex ? formula_unary(square, PRIMITIVE_CONJ, square->result) : square->result);

    Formula *spread = passes_epilogue(passes, DTYPE_FLOAT64);
    passes_then(spread, PRIMITIVE_DIV,
                formula_constant(spread, MAX(0, (long double)passes->count - (long double)attrs->correction)));
    if (takes_root) {
        passes_then(spread, PRIMITIVE_ABS, NULL); /* keeps the error bound finite around a variance of 0 */
        passes_then(spread, PRIMITIVE_SQRT, NULL);
    }
    passes_reduce(passes, square, PRIMITIVE_ADD, spread, 0);

    if (attrs->is_mean_out) {
        Formula *mean = formula_new(plan->arena, square->compute);
        mean->result = formula_input(mean, centres[0]);
        passes_map(passes, mean, 1);
    }
}

static void write_variance(Passes *passes) {
    write_spread(passes, false);
}

static void write_standard_deviation(Passes *passes) {
    write_spread(passes, true);
}

static bool spread_infer(InferContext *context, GError **error) {
    infer_output_count(context, ((const ReductionAttrs *)context->attrs)->is_mean_out);
    return reduction_infer(context, error);
}

static bool spread_dtypes(Problem *problem, GError **error) {
    problem->outputs[0].kernel_dtype = dtype_traits(problem->inputs[0].dtype)->component;
    return reduction_resolve_dtypes(problem, error);
}

static const AttrDef attrs[] = {
    {.name = "dim",
     .kind = ATTR_INTEGERS,
     .offset = offsetof(ReductionAttrs, dim),
     .summary = "the axes to reduce; all, if it is absent or empty"},
    {.name = "correction",
     .kind = ATTR_INTEGER,
     .offset = offsetof(ReductionAttrs, correction),
     .fallback = "1",
     .summary = "is taken from the count before dividing"},
    REDUCTION_KEEP_ATTR("keepdim"),
    REDUCTION_FLAG("is_mean_out", is_mean_out, "true", "the mean is a second output"),
    {0},
};

/* clang-format off */
#define SPREAD(output, writer) \
    .inputs = {{.name = "x", .dtypes = DTYPES_INEXACT}}, \
    .outputs = {{.name = (output), .dtypes = DTYPES_FLOAT}, \
                {.name = "mean", .dtypes = DTYPES_INEXACT, .kind = SLOT_OPTIONAL}}, \
    REDUCTION_HOOKS, .attrs = attrs, .infer = spread_infer, .resolve_dtypes = spread_dtypes, \
    .details = &(const ReductionDef){.write = (writer)}

static const OpDef operators[] = {
    {.name = "ReduceVar", .summary = "sum(|x - mean|^2) / (n - correction) over the axes, and the mean",
     SPREAD("var", write_variance)},
    {.name = "ReduceStdV2", .summary = "the square root of ReduceVar, and the mean",
     SPREAD("std", write_standard_deviation)},
};
/* clang-format on */
REGISTER_OPERATORS(operators);
