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

static double log_sum_exp_flops(const Plan *plan) {
    return reduction_flops(plan, dtype_in(plan->problem->compute, DTYPES_COMPLEX) ? 4 : 5, 5);
}

static const AttrDef attrs[] = {REDUCTION_KEEP_ATTR("keep_dims"), REDUCTION_NOOP_ATTR("false"), {0}};

static const OpDef operators[] = {{
    .name = "ReduceLogSumExp",
    .summary = "ln(sum(exp(x))) over the axes, without overflow",
    REDUCTION_OPERANDS(DTYPES_INEXACT, "axes", DTYPES_INEXACT),
    REDUCTION_HOOKS(build_log_sum_exp, log_sum_exp_flops),
    .attrs = attrs,
    .details = &(const ReductionDef){0},
    .infer = reduction_infer,
    .resolve_dtypes = reduction_resolve_dtypes,
}};
REGISTER_OPERATORS(operators);
