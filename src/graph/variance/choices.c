#include "graph/variance/choices.h"

/* Some elements of a tensor, with their variances. */
typedef struct {
    const GraphNode *value, *variance;
} Picked;

static Picked pick(Rewrite *rewrite, const Estimated *x, const GraphNode *indices, int axis) {
    return (Picked){graph_gather(rewrite->graph, x->value, indices, axis),
                    x->variance ? graph_gather(rewrite->graph, variance_in_full(rewrite, x), indices, axis) : NULL};
}

static const GraphNode *is_nan(Rewrite *rewrite, const GraphNode *x) {
    return of_two(rewrite, PRIMITIVE_NOT_EQUAL, x, x);
}

/* Whether a kernel could see them as equal. */
static const GraphNode *are_close(Rewrite *rewrite, Picked a, Picked b) {
    const GraphNode *same = of_two(rewrite, PRIMITIVE_OR, of_two(rewrite, PRIMITIVE_EQUAL, a.value, b.value),
                                   both(rewrite, is_nan(rewrite, a.value), is_nan(rewrite, b.value)));
    const GraphNode *variance = scaled(rewrite, 2, plus(rewrite, a.variance, b.variance));
    if (!variance)
        return same;
    const GraphNode *difference = minus(rewrite, widened_to_real(rewrite, a.value), widened_to_real(rewrite, b.value));
    return of_two(rewrite, PRIMITIVE_OR, same, within_reach(rewrite, difference, variance));
}

static const GraphNode *part_of(Rewrite *rewrite, const GraphNode *x, int axis, int64_t start, int64_t length) {
    return graph_slice(rewrite->graph, x, axis, dim_constant(start), dim_constant(length), dim_constant(1));
}

Estimated estimate_order(Rewrite *rewrite, const GraphNode *sort) {
    Graph *graph = rewrite->graph;
    const AxisDetails *details = axis_details(sort);
    const Estimated *keys = estimated(rewrite, sort->arguments[0]);
    int axis = details->axis;
    int64_t count = node_extent(sort, axis), seen = MIN(count + 1, node_extent(sort->arguments[0], axis));
    /* One more than is asked for shows whether the last place is a close call. */
    const GraphNode *order = graph_sort(graph, keys->value, axis, dim_constant(seen), details->descending, true);
    Estimated result = {.value = part_of(rewrite, order, axis, 0, count)};
    if (seen < 2 || count == 0 || (details->stable && !keys->variance))
        return result;
    const GraphNode *close = are_close(rewrite, pick(rewrite, keys, part_of(rewrite, order, axis, 0, seen - 1), axis),
                                       pick(rewrite, keys, part_of(rewrite, order, axis, 1, seen - 1), axis));
    const GraphNode *no = both(rewrite, part_of(rewrite, close, axis, 0, 1), graph_constant(graph, DTYPE_BOOL, 0));
    const GraphNode *gaps = graph_concat(graph, (const GraphNode *[]){no, close, no}, 3, axis);
    result.variance = unbounded_where(rewrite, of_two(rewrite, PRIMITIVE_OR, part_of(rewrite, gaps, axis, 0, count),
                                                      part_of(rewrite, gaps, axis, 1, count)));
    result.origin = sort;
    return result;
}

Estimated estimate_extreme_index(Rewrite *rewrite, const GraphNode *reduction) {
    const AxisDetails *details = axis_details(reduction);
    const Estimated *keys = estimated(rewrite, reduction->arguments[0]);
    Estimated result = {.value = graph_arg_reduce(rewrite->graph, keys->value, details->combine, details->axis)};
    if (!keys->variance)
        return result;
    const GraphNode *close =
        are_close(rewrite, pick(rewrite, keys, result.value, details->axis), (Picked){keys->value, keys->variance});
    const GraphNode *rivals =
        graph_reduce(rewrite->graph, widened_to_real(rewrite, close), PRIMITIVE_ADD, details->axes);
    result.variance = unbounded_where(rewrite, is_above(rewrite, rivals, 1));
    result.origin = reduction;
    return result;
}

/* It is in range, no other has it, and it points at a value that could be the right one. */
static const GraphNode *index_is_right(Rewrite *rewrite, const GraphNode *origin, const GraphNode *got) {
    Graph *graph = rewrite->graph;
    const GraphNode *old_keys = origin->arguments[0];
    const Estimated *keys = estimated(rewrite, old_keys);
    int axis = axis_details(origin)->axis;
    const GraphNode *index = graph_cast(graph, got, DTYPE_INT64, CAST_ROUND), *zero = number_like(rewrite, index, 0);
    const GraphNode *in_range =
        both(rewrite, is_above(rewrite, index, -1),
             is_below(rewrite, index, graph_dimension(graph, DTYPE_INT64, old_keys->dims[axis])));
    in_range = both(rewrite, in_range,
                    of_two(rewrite, PRIMITIVE_EQUAL, widened_to_real(rewrite, index), widened_to_real(rewrite, got)));
    index = where(rewrite, in_range, index, zero);
    const GraphNode *uses = graph_scatter(graph, graph_broadcast(graph, zero, old_keys->rank, old_keys->dims), index,
                                          graph_cast(graph, in_range, DTYPE_INT64, CAST_ROUND), PRIMITIVE_ADD, axis);
    const GraphNode *alone =
        of_two(rewrite, PRIMITIVE_EQUAL, graph_gather(graph, uses, index, axis), number_like(rewrite, index, 1));
    const GraphNode *close = are_close(rewrite, pick(rewrite, keys, index, axis),
                                       pick(rewrite, keys, estimated(rewrite, origin)->value, axis));
    return both(rewrite, both(rewrite, in_range, alone), close);
}

/* Any writer may win a repeated index. */
static const GraphNode *writer_is_right(Rewrite *rewrite, const GraphNode *scatter, const GraphNode *got) {
    Graph *graph = rewrite->graph;
    int axis = axis_details(scatter)->axis;
    const Estimated *updates = estimated(rewrite, scatter->arguments[2]);
    const GraphNode *indices = estimated(rewrite, scatter->arguments[1])->value;
    if (!got || !updates->value)
        return NULL;
    Picked wanted = {updates->value, updates->variance};
    if (dtype_in(got->dtype, DTYPES_INEXACT) && (updates->variance || !dtype_holds(got->dtype, scatter->dtype)))
        wanted.variance = plus(rewrite, wanted.variance,
                               rounding_variance(rewrite, widened_to_real(rewrite, wanted.value), got->dtype, 0));
    const GraphNode *written =
        graph_gather(graph, graph_cast(graph, got, updates->value->dtype, CAST_STEP), indices, axis);
    const GraphNode *none = graph_broadcast(graph, graph_constant(graph, DTYPE_BOOL, 0), scatter->rank, scatter->dims);
    return graph_scatter(graph, none, indices, are_close(rewrite, (Picked){written, NULL}, wanted), PRIMITIVE_MAX,
                         axis);
}

const GraphNode *choice_is_right(Rewrite *rewrite, const GraphNode *origin, const GraphNode *got) {
    const GraphNode *shaped = graph_reshape(rewrite->graph, got, origin->rank, origin->dims);
    const GraphNode *right =
        (node_is(origin, KIND_SCATTER) ? writer_is_right : index_is_right)(rewrite, origin, shaped);
    return got ? graph_reshape(rewrite->graph, right, got->rank, got->dims) : NULL;
}
