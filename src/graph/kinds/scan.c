/* A running fold along an axis, or the place of a running extreme. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/folds.h"

#include <math.h>

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    const AxisDetails *details = axis_details(step->node);
    const NaiveArray *x = step->arguments[0];
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        if (at.position[details->axis] != 0)
            continue;
        Total total = total_new(details->combine, x->dtype);
        int64_t from = naive_offset(x, at.position, x->rank);
        for (int64_t k = 0, chosen = 0; k < x->extents[details->axis]; k++) {
            Scalar term = naive_get(x, from + k * x->strides[details->axis]);
            total_add(&total, term);
            chosen = term == total.value || isnan(creall(term)) ? k : chosen;
            naive_set(step->result, at.index + k * step->result->strides[details->axis],
                      details->finds_index ? chosen : total_value(&total));
        }
    }
    return true;
}

static const GraphNode *apply(const Fold *fold, Primitive combine, const GraphNode *terms) {
    return graph_scan(fold->rewrite->graph, terms, combine, fold->axis);
}

static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    if (axis_details(node)->finds_index)
        return estimate_running_index(rewrite, node);
    int axis = axis_details(node)->axis;
    const GraphNode *before = widened_to_real(rewrite, iota_along(rewrite, node, axis));
    Fold fold = {rewrite, node, apply, plus(rewrite, before, number(rewrite, 1)), (double)node_extent(node, axis),
                 axis,    NULL};
    return estimate_fold(&fold, estimated(rewrite, node->arguments[0]));
}

static double operations(const GraphNode *node) {
    return (double)node_elements(node);
}

static const Kind kind = {KIND_SCAN, naive, estimate, operations, .computes = true};

static const GraphNode *add(Graph *graph, const GraphNode *x, AxisDetails details) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_axis(graph, x, details.axis) ||
        !graph_check_fold(graph, x, details.combine))
        return NULL;
    Draft draft = draft_like(&kind, x);
    draft.dtype = details.finds_index ? DTYPE_INT64 : x->dtype;
    return graph_add_along(graph, draft, details, &x, 1);
}

const GraphNode *graph_scan(Graph *graph, const GraphNode *x, Primitive combine, int axis) {
    return add(graph, x, (AxisDetails){.axis = axis, .combine = combine});
}

const GraphNode *graph_arg_scan(Graph *graph, const GraphNode *x, Primitive choice, int axis) {
    if (choice != PRIMITIVE_MAX && choice != PRIMITIVE_MIN)
        return graph_fail(graph, STATUS_INVALID, "%s chooses no element", primitive_def(choice)->name);
    return add(graph, x, (AxisDetails){.axis = axis, .combine = choice, .finds_index = true});
}
