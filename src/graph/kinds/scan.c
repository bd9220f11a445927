/* A running fold along an axis. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/folds.h"

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    const AxisDetails *details = axis_details(step->node);
    const NaiveArray *x = step->arguments[0];
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        if (at.position[details->axis] != 0)
            continue;
        Total total = total_new(details->combine, x->dtype);
        int64_t from = naive_offset(x, at.position, x->rank);
        for (int64_t k = 0; k < x->extents[details->axis]; k++) {
            total_add(&total, naive_get(x, from + k * x->strides[details->axis]));
            naive_set(step->result, at.index + k * step->result->strides[details->axis], total_value(&total));
        }
    }
    return true;
}

static const GraphNode *apply(const Fold *fold, Primitive combine, const GraphNode *terms) {
    return graph_scan(fold->rewrite->graph, terms, combine, fold->axis);
}

static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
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

const GraphNode *graph_scan(Graph *graph, const GraphNode *x, Primitive combine, int axis) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_axis(graph, x, axis) || !graph_check_fold(graph, x, combine))
        return NULL;
    return graph_add_along(graph, draft_like(&kind, x), (AxisDetails){.axis = axis, .combine = combine}, &x, 1);
}
