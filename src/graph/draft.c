#include "graph/draft.h"

#include <string.h>

Draft draft_like(const Kind *kind, const GraphNode *like) {
    Draft draft = {.kind = kind, .dtype = like->dtype, .rank = like->rank};
    memcpy(draft.dims, like->dims, (size_t)like->rank * sizeof(Dim));
    return draft;
}

const GraphNode *graph_add_along(Graph *graph, Draft draft, AxisDetails details, const GraphNode *const *arguments,
                                 int count) {
    AxisDetails padded;
    memset(&padded, 0, sizeof padded);
    padded.axes = details.axes;
    padded.axis = details.axis;
    padded.combine = details.combine;
    padded.finds_index = details.finds_index;
    padded.descending = details.descending;
    padded.accumulates = details.accumulates;
    padded.stable = details.stable;
    draft.arguments = arguments;
    draft.argument_count = count;
    draft.details = &padded;
    draft.details_size = sizeof padded;
    return graph_add(graph, &draft);
}

bool graph_accepts(const Graph *graph, const GraphNode *const *nodes, int count) {
    for (int i = 0; i < count; i++)
        if (!nodes[i])
            return false;
    return !graph->fault;
}

bool graph_check_rank(Graph *graph, int rank) {
    if (rank > GRAPH_MAX_RANK)
        graph_fail(graph, STATUS_UNSUPPORTED, "a tensor would have rank %d; the limit is %d", rank, GRAPH_MAX_RANK);
    return rank <= GRAPH_MAX_RANK;
}

bool graph_check_axes(Graph *graph, const GraphNode *x, AxisSet axes) {
    return axes >> x->rank == 0 || graph_check_axis(graph, x, g_bit_nth_msf(axes, -1));
}

bool graph_check_axis(Graph *graph, const GraphNode *x, int axis) {
    bool exists = axis >= 0 && axis < x->rank;
    if (!exists)
        graph_fail(graph, STATUS_INVALID, "a tensor of shape %s has no axis %d", node_shape_text(graph, x), axis);
    return exists;
}

bool graph_check_dtype(Graph *graph, const char *what, const GraphNode *x, DTypeSet allowed) {
    if (dtype_in(x->dtype, DTYPES_NARROW & ~allowed) && dtype_in(dtype_traits(x->dtype)->arithmetic, allowed))
        return graph_fail(graph, STATUS_UNSUPPORTED, "%s takes no %s, which is for storage only; cast it to %s first",
                          what, dtype_name(x->dtype), dtype_name(dtype_traits(x->dtype)->arithmetic));
    return dtype_in(x->dtype, allowed) || graph_fail(graph, STATUS_UNSUPPORTED, "%s takes no %s; use one of %s", what,
                                                     dtype_name(x->dtype), dtype_set_text(graph->arena, allowed));
}

bool graph_check_alike(Graph *graph, const char *what, const GraphNode *x, const GraphNode *other) {
    return (x->dtype == other->dtype && x->rank == other->rank) ||
           graph_fail(graph, STATUS_INVALID, "%s is given %s %s and %s %s; they must have one dtype and one rank", what,
                      dtype_name(x->dtype), node_shape_text(graph, x), dtype_name(other->dtype),
                      node_shape_text(graph, other));
}

bool draft_broadcast(Graph *graph, Draft *draft, const GraphNode *x, AxisSet kept) {
    const Draft before = *draft;
    draft->rank = MAX(before.rank, x->rank);
    for (int back = 1; back <= draft->rank; back++) {
        Dim *dim = &draft->dims[draft->rank - back];
        *dim = back <= before.rank ? before.dims[before.rank - back] : x->dims[x->rank - back];
        if (back > x->rank || kept >> (draft->rank - back) & 1U || dim_identical(*dim, x->dims[x->rank - back]))
            continue;
        if (!constraints_broadcast(graph->constraints, graph->dims, dim, x->dims[x->rank - back]))
            return graph_fail(graph, STATUS_INVALID,
                              "the shapes %s and %s do not broadcast; on axis -%d they must be equal, or one of them 1",
                              dims_text(graph->arena, before.dims, before.rank), node_shape_text(graph, x), back);
    }
    return true;
}

bool graph_require(Graph *graph, Dim left, Ordering comparison, Dim right) {
    return constraints_add(graph->constraints, graph->dims, &(Relation){left, comparison, right}, 1);
}

const char *node_shape_text(const Graph *graph, const GraphNode *node) {
    return dims_text(graph->arena, node->dims, node->rank);
}
