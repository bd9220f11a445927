/* Tensors joined along an axis. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/rewrite.h"

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    int axis = axis_details(step->node)->axis, part = 0;
    int64_t start = 0;
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        if (at.position[axis] < start)
            start = part = 0;
        while (at.position[axis] >= start + step->arguments[part]->extents[axis])
            start += step->arguments[part++]->extents[axis];
        const NaiveArray *from = step->arguments[part];
        naive_move(step->result, at.index, from,
                   naive_offset(from, at.position, from->rank) - start * from->strides[axis]);
    }
    return true;
}

static const GraphNode *apply(Rewrite *rewrite, const GraphNode *node, const GraphNode *const *arguments) {
    return graph_concat(rewrite->graph, arguments, node->argument_count, axis_details(node)->axis);
}

static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    return estimate_moved(rewrite, node, apply, node->argument_count);
}

static const Kind kind = {KIND_CONCAT, naive, estimate, NULL, .computes = false};

static bool fit_part(Graph *graph, Draft *draft, const GraphNode *first, const GraphNode *part, int along) {
    if (!graph_check_alike(graph, "a join", first, part))
        return false;
    for (int axis = 0; axis < draft->rank; axis++)
        if (axis != along && !constraints_unify(graph->constraints, graph->dims, &draft->dims[axis], part->dims[axis]))
            return graph_fail(graph, STATUS_INVALID,
                              "the shapes %s and %s cannot be joined along axis %d; the other extents must be equal",
                              node_shape_text(graph, first), node_shape_text(graph, part), along);
    return true;
}

const GraphNode *graph_concat(Graph *graph, const GraphNode *const *parts, int count, int axis) {
    if (count < 1)
        return graph_fail(graph, STATUS_INVALID, "there is no tensor to join");
    if (!graph_accepts(graph, parts, count) || !graph_check_axis(graph, parts[0], axis))
        return NULL;
    Draft draft = draft_like(&kind, parts[0]);
    g_autofree Dim *lengths = g_new(Dim, count);
    g_autofree const GraphNode **kept = g_new(const GraphNode *, count);
    int kept_count = 0;
    for (int i = 0; i < count; i++) {
        if (!fit_part(graph, &draft, parts[0], parts[i], axis))
            return NULL;
        lengths[i] = parts[i]->dims[axis];
        if (!dim_is(lengths[i], 0))
            kept[kept_count++] = parts[i];
    }
    if (kept_count <= 1)
        return kept_count ? kept[0] : parts[0];
    draft.dims[axis] = dim_sum(graph->dims, lengths, count);
    return graph_add_along(graph, draft, (AxisDetails){.axis = axis}, kept, kept_count);
}
