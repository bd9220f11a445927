/* ReduceLogSumExp: shift + ln(sum(exp(x - shift))), where the shift is the largest real part, made finite. */
#include "ops/library/reductions/family.h"

#include <math.h>

static const GraphNode *made_finite(Graph *graph, const GraphNode *x, DType real) {
    x = graph_binary(graph, PRIMITIVE_MAX, x, graph_constant(graph, real, dtype_traits(real)->lowest));
    return graph_binary(graph, PRIMITIVE_MIN, x, graph_constant(graph, real, dtype_traits(real)->highest));
}

/* A power that is lost beside the 1 that the largest element gives. Raising lower ones to it keeps masked elements off
 * the slow path of exp, and their rounding out of the error bound. */
static long double negligible_power(DType real) {
    return floorl(0.9L * M_LN2 * dtype_traits(real)->min_exponent);
}

static bool build_log_sum_exp(Problem *problem, G_GNUC_UNUSED GError **error) {
    Reducing r = reducing_start(problem);
    Graph *graph = r.graph;
    DType compute = problem->compute, real = dtype_traits(compute)->component;
    const GraphNode *largest = reducing_fold(&r, graph_cast(graph, r.x, real, CAST_ROUND), PRIMITIVE_MAX);
    const GraphNode *shift = graph_cast(graph, made_finite(graph, largest, real), compute, CAST_ROUND);

    const GraphNode *power = graph_binary(graph, PRIMITIVE_SUB, graph_cast(graph, r.x, compute, CAST_ROUND), shift);
    if (compute == real)
        power = graph_binary(graph, PRIMITIVE_MAX, power, graph_constant(graph, real, negligible_power(real)));
    const GraphNode *sum = reducing_fold(&r, graph_unary(graph, PRIMITIVE_EXP, power), PRIMITIVE_ADD);

    /* The largest differs from the shift only where it is infinite, and then it is the result. */
    const GraphNode *logarithm = graph_unary(graph, PRIMITIVE_LOG, sum);
    return reducing_finish(
        &r, 0, graph_binary(graph, PRIMITIVE_ADD, logarithm, graph_cast(graph, largest, compute, CAST_ROUND)));
}

static const AttrDef attrs[] = {
    KEEP_DIMS_ATTR("keep_dims"),
    NOOP_WITH_EMPTY_AXES_ATTR("false"),
    {0},
};

static const OpDef operators[] = {
    {
        .name = "ReduceLogSumExp",
        .summary = "ln(sum(exp(x))) over the axes, without overflow",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_INEXACT},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_INEXACT}},
        .attrs = attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){0},
        .infer = reduction_infer,
        .resolve_dtypes = reduction_resolve_dtypes,
        .build = build_log_sum_exp,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
};
REGISTER_OPERATORS(operators);
