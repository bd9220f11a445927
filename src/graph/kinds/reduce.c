/* A fold over some axes, or the place of an extreme along one. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/folds.h"

#include <math.h>

static bool has_terms(const NaiveArray *x, AxisSet axes) {
    for (int axis = 0; axis < x->rank; axis++)
        if (axes >> axis & 1U && x->extents[axis] == 0)
            return false;
    return true;
}

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    const AxisDetails *details = axis_details(step->node);
    const NaiveArray *x = step->arguments[0];
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        Total total = total_new(details->combine, x->dtype);
        int64_t chosen = 0;
        for (bool more = has_terms(x, details->axes); more; more = position_advance(at.position, x, details->axes)) {
            Scalar before = total.value;
            total_add(&total, naive_get(x, naive_offset(x, at.position, x->rank)));
            if (details->finds_index && total.value != before && !isnan(creall(before)))
                chosen = at.position[details->axis];
        }
        naive_set(step->result, at.index, details->finds_index ? chosen : total_value(&total));
    }
    return true;
}

static const GraphNode *apply(const Fold *fold, Primitive combine, const GraphNode *terms) {
    return graph_reduce(fold->rewrite->graph, terms, combine, axis_details(fold->node)->axes);
}

static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    const AxisDetails *details = axis_details(node);
    const GraphNode *x = node->arguments[0];
    if (details->finds_index)
        return estimate_extreme_index(rewrite, node);
    Fold fold = {.rewrite = rewrite, .node = node, .apply = apply, .most = 1, .axis = g_bit_nth_lsf(details->axes, -1)};
    for (int axis = 0; axis < x->rank; axis++) {
        if (!(details->axes >> axis & 1U))
            continue;
        fold.most *= (double)node_extent(x, axis);
        fold.axis = node_extent(x, axis) > node_extent(x, fold.axis) ? axis : fold.axis;
    }
    fold.count = number(rewrite, fold.most);
    return estimate_fold(&fold, estimated(rewrite, x));
}

static double operations(const GraphNode *node) {
    return (double)node_elements(node->arguments[0]);
}

static const Kind kind = {KIND_REDUCE, naive, estimate, operations, .computes = true};

bool graph_check_fold(Graph *graph, const GraphNode *x, Primitive combine) {
    bool chooses = combine == PRIMITIVE_MAX || combine == PRIMITIVE_MIN;
    if (!chooses && combine != PRIMITIVE_ADD && combine != PRIMITIVE_MUL)
        return graph_fail(graph, STATUS_INVALID, "%s cannot fold a tensor", primitive_def(combine)->name);
    return graph_check_dtype(graph, primitive_def(combine)->name, x,
                             chooses ? DTYPES_REAL | DTYPES(BOOL) : DTYPES_NUMBER);
}

static const GraphNode *add(Graph *graph, const GraphNode *x, AxisDetails details) {
    if (!graph_check_axes(graph, x, details.axes) || !graph_check_fold(graph, x, details.combine))
        return NULL;
    Draft draft = draft_like(&kind, x);
    bool chooses = details.combine == PRIMITIVE_MAX || details.combine == PRIMITIVE_MIN;
    for (int axis = 0; axis < x->rank; axis++) {
        if (!(details.axes >> axis & 1U))
            continue;
        if (chooses && !graph_require(graph, x->dims[axis], IS_ABOVE, dim_constant(0)))
            return graph_fail(graph, STATUS_INVALID, "axis %d of %s is empty, and there is no %s of nothing", axis,
                              node_shape_text(graph, x), primitive_def(details.combine)->name);
        draft.dims[axis] = dim_constant(1);
    }
    draft.dtype = details.finds_index ? DTYPE_INT64 : x->dtype;
    return graph_add_along(graph, draft, details, &x, 1);
}

const GraphNode *graph_reduce(Graph *graph, const GraphNode *x, Primitive combine, AxisSet axes) {
    if (!graph_accepts(graph, &x, 1))
        return NULL;
    return axes ? add(graph, x, (AxisDetails){.axes = axes, .combine = combine}) : x;
}

const GraphNode *graph_sum_within(Graph *graph, const GraphNode *x, AxisSet axes, DType accumulates) {
    if (!graph_accepts(graph, &x, 1))
        return NULL;
    return axes ? add(graph, x, (AxisDetails){.axes = axes, .combine = PRIMITIVE_ADD, .accumulates = accumulates}) : x;
}

const GraphNode *graph_arg_reduce(Graph *graph, const GraphNode *x, Primitive choice, int axis) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_axis(graph, x, axis))
        return NULL;
    if (choice != PRIMITIVE_MAX && choice != PRIMITIVE_MIN)
        return graph_fail(graph, STATUS_INVALID, "%s chooses no element", primitive_def(choice)->name);
    return add(graph, x,
               (AxisDetails){.axes = 1U << axis, .axis = axis, .combine = choice, .finds_index = true, .stable = true});
}
