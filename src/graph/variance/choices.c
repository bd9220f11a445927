#include "graph/variance/choices.h"

/* Some elements of a tensor, with their variances. */
typedef struct {
    const GraphNode *value, *variance;
} Picked;

static Picked pick(Rewrite *rewrite, const Estimated *x, const GraphNode *indices, int axis) {
    return (Picked){graph_gather(rewrite->graph, x->value, indices, axis),
                    x->variance ? graph_gather(rewrite->graph, variance_in_full(rewrite, x), indices, axis) : NULL};
}

/* Whether a kernel could see them as equal. */
static const GraphNode *are_close(Rewrite *rewrite, Picked a, Picked b) {
    const GraphNode *same = are_same(rewrite, a.value, b.value);
    const GraphNode *variance = scaled(rewrite, 2, plus(rewrite, a.variance, b.variance));
    if (!variance)
        return same;
    const GraphNode *difference = minus(rewrite, widened_to_real(rewrite, a.value), widened_to_real(rewrite, b.value));
    return of_two(rewrite, PRIMITIVE_OR, same, within_reach(rewrite, difference, variance));
}

static const GraphNode *part_of(Rewrite *rewrite, const GraphNode *x, int axis, int64_t start, int64_t length) {
    return graph_slice(rewrite->graph, x, axis, dim_constant(start), dim_constant(length), dim_constant(1));
}

/* Neighbours in the order that are close share a group, and the keys that are close to the last one join its group. */
static Estimated estimate_chosen(Rewrite *rewrite, const GraphNode *node, const GraphNode *chosen) {
    Graph *graph = rewrite->graph;
    const Estimated *keys = estimated(rewrite, node->arguments[0]);
    int axis = axis_details(node)->axis;
    int64_t count = node_extent(node, axis), extent = node_extent(node->arguments[0], axis);
    if (extent < 2 || node_elements(node) == 0 || (axis_details(node)->stable && !keys->variance))
        return (Estimated){.value = chosen};
    const GraphNode *zero = graph_constant(graph, DTYPE_INT64, 0);
    const GraphNode *groups = graph_broadcast(graph, zero, node->rank, node->dims);
    if (count > 1) {
        const GraphNode *close =
            are_close(rewrite, pick(rewrite, keys, part_of(rewrite, chosen, axis, 0, count - 1), axis),
                      pick(rewrite, keys, part_of(rewrite, chosen, axis, 1, count - 1), axis));
        const GraphNode *starts[] = {part_of(rewrite, groups, axis, 0, 1),
                                     where(rewrite, close, zero, number_like(rewrite, zero, 1))};
        groups = graph_scan(graph, graph_concat(graph, starts, 2, axis), PRIMITIVE_ADD, axis);
    }
    const GraphNode *rest = groups;
    if (count < extent) {
        Picked last = pick(rewrite, keys, part_of(rewrite, chosen, axis, count - 1, 1), axis);
        rest = where(rewrite, are_close(rewrite, last, (Picked){keys->value, keys->variance}),
                     part_of(rewrite, groups, axis, count - 1, 1), number_like(rewrite, zero, (double)count));
    }
    const GraphNode *of_keys = graph_scatter(graph, rest, chosen, groups, PRIMITIVE_IDENTITY, axis);
    return estimate_tied(rewrite, node, (Ties){chosen, groups, of_keys, axis});
}

Estimated estimate_order(Rewrite *rewrite, const GraphNode *sort) {
    const AxisDetails *details = axis_details(sort);
    return estimate_chosen(rewrite, sort,
                           graph_sort(rewrite->graph, estimated(rewrite, sort->arguments[0])->value, details->axis,
                                      sort->dims[details->axis], details->descending, true));
}

Estimated estimate_extreme_index(Rewrite *rewrite, const GraphNode *reduction) {
    const AxisDetails *details = axis_details(reduction);
    const GraphNode *keys = estimated(rewrite, reduction->arguments[0])->value;
    return estimate_chosen(rewrite, reduction, graph_arg_reduce(rewrite->graph, keys, details->combine, details->axis));
}

/* Up to each element of a line, the last position at which the condition holds, or 0. */
static const GraphNode *latest_where(Rewrite *rewrite, const GraphNode *condition, int axis) {
    const GraphNode *positions = iota_along(rewrite, condition, axis);
    return graph_scan(rewrite->graph, where(rewrite, condition, positions, number_like(rewrite, positions, 0)),
                      PRIMITIVE_MAX, axis);
}

/* It lies between the last clear change of the extreme, and the last key that came close to it. */
Estimated estimate_running_index(Rewrite *rewrite, const GraphNode *scan) {
    Graph *graph = rewrite->graph;
    const Estimated *keys = estimated(rewrite, scan->arguments[0]);
    int axis = axis_details(scan)->axis;
    const GraphNode *chosen = graph_arg_scan(graph, keys->value, axis_details(scan)->combine, axis);
    if (!chosen || node_extent(scan, axis) < 2 || node_elements(scan) == 0)
        return (Estimated){.value = chosen};
    const GraphNode *earlier[] = {part_of(rewrite, chosen, axis, 0, 1),
                                  part_of(rewrite, chosen, axis, 0, node_extent(scan, axis) - 1)};
    Picked leader = pick(rewrite, keys, chosen, axis);
    const GraphNode *stays =
        are_close(rewrite, leader, pick(rewrite, keys, graph_concat(graph, earlier, 2, axis), axis));
    const GraphNode *changes = of_two(rewrite, PRIMITIVE_XOR, stays, graph_constant(graph, DTYPE_BOOL, 1));
    const GraphNode *rivals = are_close(rewrite, leader, (Picked){keys->value, keys->variance});
    if (!changes || !rivals)
        return (Estimated){.value = chosen};
    Estimated result = estimate_jump(
        rewrite, chosen, widened_to_real(rewrite, minus(rewrite, chosen, latest_where(rewrite, changes, axis))),
        widened_to_real(rewrite, minus(rewrite, latest_where(rewrite, rivals, axis), chosen)));
    result.origin = scan;
    rewrite->has_ties = true;
    return result;
}

static const GraphNode *is_whole(Rewrite *rewrite, const GraphNode *got) {
    return of_two(rewrite, PRIMITIVE_EQUAL,
                  widened_to_real(rewrite, graph_cast(rewrite->graph, got, DTYPE_INT64, CAST_ROUND)),
                  widened_to_real(rewrite, got));
}

/* Whether the index, which is in range, points at a value that could be the right one. */
static const GraphNode *points_right(Rewrite *rewrite, const GraphNode *origin, const GraphNode *index) {
    const Estimated *keys = estimated(rewrite, origin->arguments[0]);
    int axis = axis_details(origin)->axis;
    return are_close(rewrite, pick(rewrite, keys, index, axis),
                     pick(rewrite, keys, estimated(rewrite, origin)->value, axis));
}

/* It must not look ahead. */
static const GraphNode *running_index_is_right(Rewrite *rewrite, const GraphNode *scan, const GraphNode *got) {
    const GraphNode *index = graph_cast(rewrite->graph, got, DTYPE_INT64, CAST_ROUND);
    const GraphNode *in_range =
        both(rewrite, is_above(rewrite, index, -1),
             of_two(rewrite, PRIMITIVE_LESS_EQUAL, index, iota_along(rewrite, scan, axis_details(scan)->axis)));
    return both(rewrite, both(rewrite, is_whole(rewrite, got), in_range),
                points_right(rewrite, scan, where(rewrite, in_range, index, number_like(rewrite, index, 0))));
}

/* It is in range, no other has it, and it points at a value that could be the right one. */
static const GraphNode *index_is_right(Rewrite *rewrite, const GraphNode *origin, const GraphNode *index) {
    Graph *graph = rewrite->graph;
    const GraphNode *old_keys = origin->arguments[0], *zero = number_like(rewrite, index, 0);
    int axis = axis_details(origin)->axis;
    const GraphNode *in_range =
        both(rewrite, is_above(rewrite, index, -1),
             is_below(rewrite, index, graph_dimension(graph, DTYPE_INT64, old_keys->dims[axis])));
    index = where(rewrite, in_range, index, zero);
    const GraphNode *could_be = both(rewrite, in_range, points_right(rewrite, origin, index));
    if (node_extent(origin, axis) == 1)
        return could_be;
    const GraphNode *uses = graph_scatter(graph, graph_broadcast(graph, zero, old_keys->rank, old_keys->dims), index,
                                          graph_cast(graph, in_range, DTYPE_INT64, CAST_ROUND), PRIMITIVE_ADD, axis);
    const GraphNode *alone =
        of_two(rewrite, PRIMITIVE_EQUAL, graph_gather(graph, uses, index, axis), number_like(rewrite, index, 1));
    return both(rewrite, could_be, alone);
}

/* They are put back where their origin has them, with -1 for those that are not shown. Copies of one must agree. */
static const GraphNode *indices_are_right(Rewrite *rewrite, const Estimated *wanted, const GraphNode *got) {
    Graph *graph = rewrite->graph;
    const GraphNode *origin = wanted->origin, *index = unshifted(rewrite, wanted, got);
    /* Where a selection has put an exact number in its place, nothing shows what the kernel chose. */
    if (wanted->choice.shifted)
        index = where(rewrite, is_above(rewrite, wanted->variance, 0), index, number_like(rewrite, index, -1));
    const GraphNode *placed = index;
    if (wanted->choice.places) {
        const GraphNode *none =
            graph_broadcast(graph, number_like(rewrite, index, -1), 1, (Dim[]){dim_constant(node_elements(origin))});
        placed = graph_scatter(graph, none, flattened(rewrite, wanted->choice.places), flattened(rewrite, index),
                               PRIMITIVE_MAX, 0);
    }
    placed = reshaped_like(rewrite, placed, origin);
    const GraphNode *agrees = of_two(rewrite, PRIMITIVE_EQUAL, at_places(rewrite, wanted, placed), index);
    return both(rewrite, both(rewrite, is_whole(rewrite, got), agrees),
                at_places(rewrite, wanted, index_is_right(rewrite, origin, placed)));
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

const GraphNode *choice_is_right(Rewrite *rewrite, const Estimated *wanted, const GraphNode *got) {
    if (wanted->choice.ties)
        return indices_are_right(rewrite, wanted, got);
    const GraphNode *origin = wanted->origin, *as_origin = reshaped_like(rewrite, got, origin);
    return reshaped_like(
        rewrite, (node_is(origin, KIND_SCAN) ? running_index_is_right : writer_is_right)(rewrite, origin, as_origin),
        got);
}

static const GraphNode *reach_towards(Rewrite *rewrite, const Estimated *x, const GraphNode *error) {
    return where(rewrite, is_above(rewrite, error, 0), reach_of(rewrite, x, true), reach_of(rewrite, x, false));
}

const GraphNode *wider_reach_to(Rewrite *rewrite, const Estimated *careful, const Estimated *quick,
                                const GraphNode *got, const GraphNode *slack) {
    const GraphNode *error = minus(rewrite, widened_to_real(rewrite, got), widened_to_real(rewrite, careful->value));
    const GraphNode *reach = reach_towards(rewrite, careful, error);
    const GraphNode *arrives =
        of_two(rewrite, PRIMITIVE_LESS_EQUAL, size_of(rewrite, error), plus(rewrite, reach, slack));
    return where(rewrite, both(rewrite, arrives, is_below(rewrite, reach_towards(rewrite, quick, error), reach)), reach,
                 number(rewrite, 0));
}
