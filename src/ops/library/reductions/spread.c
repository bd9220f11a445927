/* ReduceVar and ReduceStdV2: the mean first, and then the squared distances from it, all in double precision. */
#include "ops/library/reductions/family.h"

static bool is_complex(const Problem *problem) {
    return dtype_in(problem->inputs[0].dtype, DTYPES_COMPLEX);
}

/* Data that is double already leaves the mean no spare digits, so a second pass finds what rounding it lost. */
static bool centres_twice(const Problem *problem) {
    return dtype_traits(problem->inputs[0].dtype)->component == DTYPE_FLOAT64;
}

/* Also sets the output of the mean, if there is one. */
static const GraphNode *variance(const Reducing *r) {
    Graph *graph = r->graph;
    const Problem *problem = r->problem;
    const ReductionAttrs *attrs = problem->attrs;
    const GraphNode *x = graph_cast(graph, r->x, is_complex(problem) ? DTYPE_COMPLEX128 : DTYPE_FLOAT64, CAST_ROUND);
    const GraphNode *mean = node_held_in(graph, reducing_mean(r, x), problem->compute);
    if (attrs->is_mean_out)
        reducing_finish(r, 1, mean);

    const GraphNode *distance = graph_binary(graph, PRIMITIVE_SUB, x, mean);
    if (centres_twice(problem))
        distance = graph_binary(graph, PRIMITIVE_SUB, distance, reducing_mean(r, distance));
    const GraphNode *mirrored = is_complex(problem) ? graph_unary(graph, PRIMITIVE_CONJ, distance) : distance;
    const GraphNode *sum = reducing_sum(r, graph_binary(graph, PRIMITIVE_MUL, distance, mirrored));
    long double divisor = MAX(0, (long double)r->count - (long double)attrs->correction);
    return graph_binary(graph, PRIMITIVE_DIV, graph_cast(graph, sum, DTYPE_FLOAT64, CAST_STEP),
                        node_number(graph, DTYPE_FLOAT64, divisor));
}

static bool build_variance(Problem *problem, G_GNUC_UNUSED GError **error) {
    Reducing r = reducing_start(problem);
    return reducing_finish(&r, 0, variance(&r));
}

static bool build_standard_deviation(Problem *problem, G_GNUC_UNUSED GError **error) {
    Reducing r = reducing_start(problem);
    return reducing_finish(&r, 0, graph_unary(r.graph, PRIMITIVE_SQRT, variance(&r)));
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
    KEEP_DIMS_ATTR("keepdim"),
    {.name = "is_mean_out",
     .kind = ATTR_BOOL,
     .offset = offsetof(ReductionAttrs, is_mean_out),
     .fallback = "true",
     .summary = "the mean is a second output"},
    {0},
};

static const OpDef operators[] = {
    {
        .name = "ReduceVar",
        .summary = "sum(|x - mean|^2) / (n - correction) over the axes, and the mean",
        .example = "dim=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_INEXACT}},
        .outputs = {{.name = "var", .dtypes = DTYPES_FLOAT},
                    {.name = "mean", .dtypes = DTYPES_INEXACT, .kind = SLOT_OPTIONAL}},
        .attrs = attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){0},
        .infer = spread_infer,
        .resolve_dtypes = spread_dtypes,
        .build = build_variance,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ReduceStdV2",
        .summary = "the square root of ReduceVar, and the mean",
        .example = "dim=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_INEXACT}},
        .outputs = {{.name = "std", .dtypes = DTYPES_FLOAT},
                    {.name = "mean", .dtypes = DTYPES_INEXACT, .kind = SLOT_OPTIONAL}},
        .attrs = attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){0},
        .infer = spread_infer,
        .resolve_dtypes = spread_dtypes,
        .build = build_standard_deviation,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
};
REGISTER_OPERATORS(operators);
