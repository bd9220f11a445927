/* The order of the elements along an axis. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/choices.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const NaiveArray *x;
    int64_t offset, stride;
    bool descending;
} Line;

static int compare(const void *first, const void *second, void *context) {
    const Line *line = context;
    int64_t i = *(const int64_t *)first, j = *(const int64_t *)second;
    long double a = creall(naive_get(line->x, line->offset + i * line->stride));
    long double b = creall(naive_get(line->x, line->offset + j * line->stride));
    int order = naive_order(a, b);
    return order ? (line->descending ? -order : order) : (i > j) - (i < j);
}

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    int axis = axis_details(step->node)->axis;
    const NaiveArray *x = step->arguments[0];
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        if (at.position[axis] != 0)
            continue;
        Line line = {x, naive_offset(x, at.position, x->rank), x->strides[axis], axis_details(step->node)->descending};
        for (int64_t k = 0; k < x->extents[axis]; k++)
            step->scratch[k] = k;
        qsort_r(step->scratch, (size_t)x->extents[axis], sizeof *step->scratch, compare, &line);
        for (int64_t k = 0; k < step->result->extents[axis]; k++)
            naive_set(step->result, at.index + k * step->result->strides[axis], step->scratch[k]);
    }
    return true;
}

/* Comparisons. */
static double operations(const GraphNode *node) {
    return (double)node_elements(node->arguments[0]) * log2((double)node_extent(node, axis_details(node)->axis) + 1);
}

static const Kind kind = {KIND_SORT, naive, estimate_order, operations, .computes = true};

const GraphNode *graph_sort(Graph *graph, const GraphNode *x, int axis, Dim count, bool descending, bool stable) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_axis(graph, x, axis) ||
        !graph_check_dtype(graph, "a sort", x, DTYPES_REAL | DTYPES(BOOL)))
        return NULL;
    if (!graph_require(graph, count, IS_AT_MOST, x->dims[axis]))
        return graph_fail(graph, STATUS_INVALID, "%s elements are asked for, but axis %d of %s has fewer",
                          dim_text(graph->arena, count), axis, node_shape_text(graph, x));
    Draft draft = draft_like(&kind, x);
    draft.dtype = DTYPE_INT64;
    draft.dims[axis] = count;
    AxisDetails details = {
        .axes = 1U << axis, .axis = axis, .finds_index = true, .descending = descending, .stable = stable};
    return graph_add_along(graph, draft, details, &x, 1);
}
