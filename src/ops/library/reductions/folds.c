/* The reductions that take one pass: sum, mean, product, extremes, truth and the place of the maximum. */
#include "ops/library/reductions/family.h"

enum { DTYPES_INDEX = DTYPES(INT32) | DTYPES(INT64) };

static bool build_fold(Problem *problem, G_GNUC_UNUSED GError **error) {
    Reducing r = reducing_start(problem);
    Primitive combine = reduction_def(problem)->combine;
    if (problem->compute == DTYPE_BOOL && combine == PRIMITIVE_MUL)
        combine = PRIMITIVE_MIN;
    return reducing_finish(&r, 0, reducing_fold(&r, graph_cast(r.graph, r.x, problem->compute, CAST_ROUND), combine));
}

/* 64-bit integers have no wider dtype to be summed in. */
static bool sum_may_wrap(const Problem *problem) {
    return dtype_in(problem->compute, DTYPES_INTEGER) && dtype_size(problem->inputs[0].dtype) == sizeof(int64_t) &&
           reduction_count(problem) > 1;
}

/* 1 where low < 0 < high, and else 0. */
static const GraphNode *straddle_zero(Graph *graph, const GraphNode *low, const GraphNode *high, DType dtype) {
    const GraphNode *zero = graph_constant(graph, dtype, 0);
    const GraphNode *below = graph_binary(graph, PRIMITIVE_LESS, low, zero);
    const GraphNode *above = graph_binary(graph, PRIMITIVE_LESS, zero, high);
    return graph_cast(graph, graph_binary(graph, PRIMITIVE_AND, below, above), dtype, CAST_ROUND);
}

/* Each term is split as q*n + r, and the two parts are summed apart. */
static const GraphNode *mean_in_parts(const Reducing *r, const GraphNode *x) {
    Graph *graph = r->graph;
    DType compute = r->problem->compute;
    const GraphNode *n = graph_constant(graph, compute, r->count);
    const GraphNode *quotients = reducing_fold(r, graph_binary(graph, PRIMITIVE_DIV, x, n), PRIMITIVE_ADD);
    const GraphNode *remainders = reducing_fold(r, graph_binary(graph, PRIMITIVE_MOD, x, n), PRIMITIVE_ADD);
    const GraphNode *whole =
        graph_binary(graph, PRIMITIVE_ADD, quotients, graph_binary(graph, PRIMITIVE_DIV, remainders, n));
    const GraphNode *rest = graph_binary(graph, PRIMITIVE_MOD, remainders, n);
    /* Where what is left over has the other sign, truncating the whole sum comes one nearer to zero. */
    const GraphNode *lowered = graph_binary(graph, PRIMITIVE_SUB, whole, straddle_zero(graph, rest, whole, compute));
    return graph_binary(graph, PRIMITIVE_ADD, lowered, straddle_zero(graph, whole, rest, compute));
}

static bool build_mean(Problem *problem, G_GNUC_UNUSED GError **error) {
    Reducing r = reducing_start(problem);
    const GraphNode *x = graph_cast(r.graph, r.x, problem->compute, CAST_ROUND);
    return reducing_finish(&r, 0, sum_may_wrap(problem) ? mean_in_parts(&r, x) : reducing_mean(&r, x));
}

static bool build_argmax(Problem *problem, G_GNUC_UNUSED GError **error) {
    Reducing r = reducing_start(problem);
    if (!r.axes) /* x has rank 0 */
        return reducing_finish(&r, 0, graph_constant(r.graph, DTYPE_INT64, 0));
    return reducing_finish(&r, 0, graph_arg_reduce(r.graph, r.x, PRIMITIVE_MAX, g_bit_nth_lsf(r.axes, -1)));
}

static bool sum_dtypes(Problem *problem, GError **error) {
    if (problem->inputs[0].dtype != DTYPE_BOOL)
        return reduction_resolve_dtypes(problem, error);
    problem->compute = problem->outputs[0].kernel_dtype = DTYPE_INT64;
    return true;
}

/* A sum of narrow integers would wrap, though their mean fits. */
static bool mean_dtypes(Problem *problem, GError **error) {
    if (!reduction_resolve_dtypes(problem, error))
        return false;
    if (dtype_in(problem->compute, DTYPES_INTEGER))
        problem->compute = dtype_in(problem->compute, DTYPES_SIGNED) ? DTYPE_INT64 : DTYPE_UINT64;
    return true;
}

static bool truth_dtypes(Problem *problem, G_GNUC_UNUSED GError **error) {
    problem->compute = problem->outputs[0].kernel_dtype = DTYPE_BOOL;
    return true;
}

static bool require_index_fits(InferContext *context, DType index, GError **error) {
    const Operand *x = infer_input(context, 0);
    int axis = g_bit_nth_lsf(reduction_known_axes(context->problem), -1);
    if (axis >= 0 && index == DTYPE_INT32 &&
        !infer_require(context, x->shape.dims[axis], IS_AT_MOST, dim_constant(INT64_C(1) << 31)))
        return invalid_at(error, x->place, "axis %d of x %s is too long for an int32 index; use int64", axis,
                          shape_text(context->arena, &x->shape));
    return true;
}

static bool argmax_infer(InferContext *context, GError **error) {
    const ReductionAttrs *attrs = context->attrs;
    const Operand *dimension = infer_input(context, 1);
    if (dimension->values->count != 1)
        return invalid_at(error, dimension->place, "dimension has %d elements; give one axis",
                          dimension->values->count);
    return reduction_infer(context, error) && require_index_fits(context, attrs->dtype, error);
}

/* The dtype that a case asks for is known only after inference. */
static bool argmax_dtypes(Problem *problem, GError **error) {
    const ReductionAttrs *attrs = problem->attrs;
    if (!dtype_in(attrs->dtype, DTYPES_INDEX))
        return fail_at(error, STATUS_UNSUPPORTED, problem_attr_place(problem, &attrs->dtype),
                       "an index cannot be %s; use int32 or int64", dtype_name(attrs->dtype));
    problem->outputs[0].kernel_dtype = attrs->dtype;
    return require_index_fits(&(InferContext){problem, attrs, &problem->dims, problem->arena},
                              problem->outputs[0].requested, error);
}

static const AttrDef fold_attrs[] = {
    KEEP_DIMS_ATTR("keep_dims"),
    NOOP_WITH_EMPTY_AXES_ATTR("true"),
    {0},
};

static const AttrDef truth_attrs[] = {
    KEEP_DIMS_ATTR("keep_dims"),
    {0},
};

static const AttrDef argmax_attrs[] = {
    {.name = "dtype",
     .kind = ATTR_DTYPE,
     .offset = offsetof(ReductionAttrs, dtype),
     .fallback = "int64",
     .summary = "of the index: int32 or int64"},
    {0},
};

static const OpDef operators[] = {
    {
        .name = "ReduceSum",
        .summary = "the sum of x over the axes; bool counts, as int64",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_ALL},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_ALL}},
        .attrs = fold_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){.combine = PRIMITIVE_ADD},
        .infer = reduction_infer,
        .resolve_dtypes = sum_dtypes,
        .build = build_fold,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ReduceMean",
        .summary = "the mean of x over the axes; integers truncate",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_NUMBER},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_NUMBER}},
        .attrs = fold_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){0},
        .infer = reduction_infer,
        .resolve_dtypes = mean_dtypes,
        .build = build_mean,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ReduceProd",
        .summary = "the product of x over the axes",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_ALL},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_ALL}},
        .attrs = fold_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){.combine = PRIMITIVE_MUL},
        .infer = reduction_infer,
        .resolve_dtypes = reduction_resolve_dtypes,
        .build = build_fold,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ReduceMax",
        .summary = "the maximum of x over the axes; NaN if any is",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_ORDERED},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_ORDERED}},
        .attrs = fold_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){.combine = PRIMITIVE_MAX, .needs_terms = true},
        .infer = reduction_infer,
        .resolve_dtypes = reduction_resolve_dtypes,
        .build = build_fold,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ReduceMin",
        .summary = "the minimum of x over the axes; NaN if any is",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_ORDERED},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_ORDERED}},
        .attrs = fold_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){.combine = PRIMITIVE_MIN, .needs_terms = true},
        .infer = reduction_infer,
        .resolve_dtypes = reduction_resolve_dtypes,
        .build = build_fold,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ReduceAll",
        .summary = "whether every element over the axes is non-zero",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_ALL},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_ORDERED}},
        .attrs = truth_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){.combine = PRIMITIVE_MIN, .empty_axes_keep = true},
        .infer = reduction_infer,
        .resolve_dtypes = truth_dtypes,
        .build = build_fold,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ReduceAny",
        .summary = "whether any element over the axes is non-zero",
        .example = "axes=[-1]",
        .inputs = {{.name = "x", .dtypes = DTYPES_ALL},
                   {.name = "axes", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_ORDERED}},
        .attrs = truth_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){.combine = PRIMITIVE_MAX, .empty_axes_keep = true},
        .infer = reduction_infer,
        .resolve_dtypes = truth_dtypes,
        .build = build_fold,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
    {
        .name = "ArgMaxV2",
        .summary = "the index of the first NaN or first maximum along one axis",
        .example = "dimension=-1",
        .inputs = {{.name = "x", .dtypes = DTYPES_ORDERED},
                   {.name = "dimension", .dtypes = DTYPES_INTEGER, .role = ROLE_VALUES}},
        .outputs = {{.name = "y", .dtypes = DTYPES_INDEX}},
        .attrs = argmax_attrs,
        .attrs_size = sizeof(ReductionAttrs),
        .details = &(const ReductionDef){.needs_terms = true},
        .infer = argmax_infer,
        .resolve_dtypes = argmax_dtypes,
        .build = build_argmax,
        .solutions = {&reduce_solution.base, GRAPH_REFERENCES},
    },
};
REGISTER_OPERATORS(operators);
