#include "graph/variance/ties.h"

#include "graph/draft.h"

#include <math.h>

/* How many tied rows of a table an appeal reads, before the whole table's range has to do. */
enum { MOST_RIVALS = 6 };

/* The two ends of a range are worked out alike. */
typedef enum { LOW, HIGH, SIDES } Side;
static const Primitive outermost[SIDES] = {PRIMITIVE_MIN, PRIMITIVE_MAX};
static const double outwards[SIDES] = {-1, 1};

static const GraphNode *no_end(Rewrite *rewrite, Side side) {
    return number(rewrite, -outwards[side] * (double)INFINITY);
}

/* A NaN has no place in a range, and so leaves it unbounded. */
static const GraphNode *end_of(Rewrite *rewrite, const Estimated *x, Side side) {
    const GraphNode *end = widened_to_real(rewrite, x->value);
    if (x->variance)
        end = plus(rewrite, end, scaled(rewrite, outwards[side], reach_of(rewrite, x, side == HIGH)));
    return where(rewrite, is_nan(rewrite, end), no_end(rewrite, side == LOW ? HIGH : LOW), end);
}

/* Where `open` holds, the value may lie anywhere between the ends. A float is not marked as one that jumps, which would
 * widen every later sum, tie or none; its variance is that of a jump which is taken half the time. */
static Estimated opened(Rewrite *rewrite, Estimated plain, const GraphNode *open, const GraphNode *const *ends) {
    const GraphNode *centre = widened_to_real(rewrite, plain.value), *reach[SIDES];
    for (Side side = LOW; side < SIDES; side++) {
        const GraphNode *gap = scaled(rewrite, outwards[side], minus(rewrite, ends[side], centre));
        /* The gap is measured from the golden as it is stored. */
        if (plain.variance && !plain.jumps)
            gap = plus(rewrite, gap, reach_of(rewrite, &plain, side == HIGH));
        gap = where(rewrite, is_nan(rewrite, centre), number(rewrite, INFINITY), gap);
        reach[side] = where(rewrite, open, gap, number(rewrite, 0));
    }
    Estimated result = estimate_jump(rewrite, plain.value, reach[LOW], reach[HIGH]);
    result.either_zero = plain.either_zero;
    result.jumps = plain.jumps || (plain.value && !dtype_in(plain.value->dtype, DTYPES_INEXACT));
    result.variance = scaled(rewrite, result.jumps ? 1 : DEVIATIONS * DEVIATIONS / 4, result.variance);
    if (plain.variance) {
        result.variance = of_two(rewrite, PRIMITIVE_MAX, result.variance, plain.variance);
        result.below = of_two(rewrite, PRIMITIVE_MAX, result.below, reach_of(rewrite, &plain, false));
        result.above = of_two(rewrite, PRIMITIVE_MAX, result.above, reach_of(rewrite, &plain, true));
    }
    return result;
}

static Estimated unbounded(Rewrite *rewrite, Estimated plain, const GraphNode *open) {
    return (Estimated){.value = plain.value,
                       .variance = plus(rewrite, plain.variance, unbounded_where(rewrite, open)),
                       .jumps = plain.jumps};
}

static const GraphNode *shaped_like(Rewrite *rewrite, const GraphNode *x, const GraphNode *like) {
    return like ? graph_broadcast(rewrite->graph, x, like->rank, like->dims) : NULL;
}

/* Folds the terms into lines of `length`, each where its label says. The other extents are those of `like`. */
static const GraphNode *binned(Rewrite *rewrite, const GraphNode *like, int axis, int64_t length,
                               const GraphNode *labels, const GraphNode *terms, Primitive combine) {
    if (!like || !labels)
        return NULL;
    Draft shape = draft_like(NULL, like);
    shape.dims[axis] = labels->dims[axis];
    terms = graph_broadcast(rewrite->graph, terms, shape.rank, shape.dims);
    shape.dims[axis] = dim_constant(length);
    const GraphNode *start =
        combine == PRIMITIVE_ADD ? number(rewrite, 0) : no_end(rewrite, combine == PRIMITIVE_MIN ? LOW : HIGH);
    return graph_scatter(rewrite->graph, graph_broadcast(rewrite->graph, start, shape.rank, shape.dims), labels, terms,
                         combine, axis);
}

static const GraphNode *by_group(Rewrite *rewrite, const Ties *ties, const GraphNode *groups, const GraphNode *terms,
                                 Primitive combine) {
    return binned(rewrite, ties->chosen, ties->axis, node_extent(ties->chosen, ties->axis) + 1, groups, terms, combine);
}

/* For each chosen index, a fold of the terms that stand at the keys with which it is tied. */
static const GraphNode *over_tied(Rewrite *rewrite, const Ties *ties, const GraphNode *terms, Primitive combine) {
    return graph_gather(rewrite->graph, by_group(rewrite, ties, ties->group_of_key, terms, combine),
                        ties->group_of_chosen, ties->axis);
}

static const GraphNode *key_positions(Rewrite *rewrite, const Ties *ties) {
    return widened_to_real(rewrite, iota_along(rewrite, ties->group_of_key, ties->axis));
}

Estimated estimate_tied(Rewrite *rewrite, const GraphNode *origin, Ties ties) {
    if (!ties.group_of_key || !ties.group_of_chosen)
        return (Estimated){.value = ties.chosen};
    const GraphNode *positions = key_positions(rewrite, &ties), *centre = widened_to_real(rewrite, ties.chosen);
    Estimated result =
        estimate_jump(rewrite, ties.chosen, minus(rewrite, centre, over_tied(rewrite, &ties, positions, PRIMITIVE_MIN)),
                      minus(rewrite, over_tied(rewrite, &ties, positions, PRIMITIVE_MAX), centre));
    result.choice = (Choice){.ties = arena_copy(rewrite->graph->arena, &ties, sizeof ties), .keeps_lines = true};
    result.origin = origin;
    rewrite->has_ties = true;
    return result;
}

static const GraphNode *all_places(Rewrite *rewrite, const GraphNode *x) {
    return reshaped_like(rewrite, graph_iota(rewrite->graph, dim_constant(node_elements(x))), x);
}

const GraphNode *places_of(Rewrite *rewrite, const Estimated *index) {
    return index->choice.places ? index->choice.places
                                : reshaped_like(rewrite, all_places(rewrite, index->origin), index->value);
}

static const GraphNode *taken(Rewrite *rewrite, const GraphNode *x, const GraphNode *places) {
    return reshaped_like(rewrite, graph_gather(rewrite->graph, flattened(rewrite, x), flattened(rewrite, places), 0),
                         places);
}

const GraphNode *at_places(Rewrite *rewrite, const Estimated *index, const GraphNode *x) {
    return index->choice.places ? taken(rewrite, x, index->choice.places) : reshaped_like(rewrite, x, index->value);
}

static const GraphNode *as_index(Rewrite *rewrite, const GraphNode *x) {
    return graph_cast(rewrite->graph, x, DTYPE_INT64, CAST_ROUND);
}

static const GraphNode *shift_of(Rewrite *rewrite, const Estimated *index) {
    return minus(rewrite, as_index(rewrite, index->value), at_places(rewrite, index, index->choice.ties->chosen));
}

const GraphNode *unshifted(Rewrite *rewrite, const Estimated *index, const GraphNode *x) {
    x = as_index(rewrite, x);
    return index->choice.shifted ? minus(rewrite, x, shift_of(rewrite, index)) : x;
}

static const GraphNode *clamped(Rewrite *rewrite, const GraphNode *x, int64_t highest) {
    return of_two(rewrite, PRIMITIVE_MIN, of_two(rewrite, PRIMITIVE_MAX, x, number_like(rewrite, x, 0)),
                  number_like(rewrite, x, (double)highest));
}

static const GraphNode *is_open(Rewrite *rewrite, const Estimated *index) {
    return is_above(rewrite, variance_in_full(rewrite, index), 0);
}

const GraphNode *is_among_tied(Rewrite *rewrite, const Estimated *index, const GraphNode *x) {
    const Ties *ties = index->choice.ties;
    const GraphNode *keys = ties->group_of_key, *wanted = unshifted(rewrite, index, x);
    const GraphNode *position = clamped(rewrite, wanted, node_extent(keys, ties->axis) - 1);
    double stride = 1;
    for (int axis = ties->axis + 1; axis < keys->rank; axis++)
        stride *= (double)node_extent(keys, axis);
    const GraphNode *starts = graph_slice(rewrite->graph, all_places(rewrite, keys), ties->axis, dim_constant(0),
                                          dim_constant(1), dim_constant(1));
    const GraphNode *key = plus(rewrite, at_places(rewrite, index, shaped_like(rewrite, starts, ties->chosen)),
                                scaled(rewrite, stride, position));
    const GraphNode *tied =
        of_two(rewrite, PRIMITIVE_EQUAL, taken(rewrite, keys, key), at_places(rewrite, index, ties->group_of_chosen));
    return both(rewrite, both(rewrite, tied, is_open(rewrite, index)),
                of_two(rewrite, PRIMITIVE_EQUAL, position, wanted));
}

/* Whether each line of the index points into a line of x that lies as its keys do. */
static bool lies_as_keys(const Estimated *index, const GraphNode *x, int axis) {
    const Choice *choice = &index->choice;
    if (!choice->keeps_lines || choice->shifted || choice->ties->axis != axis)
        return false;
    for (int i = 0; i < x->rank; i++)
        if (node_extent(x, i) != node_extent(choice->ties->group_of_key, i) && (i == axis || node_extent(x, i) != 1))
            return false;
    return true;
}

/* Whether x is one line that all the keys' lines share. */
static bool is_shared_line(const Estimated *index, const GraphNode *x, int axis) {
    const Ties *ties = index->choice.ties;
    return ties && !index->choice.shifted && node_elements(x) == node_extent(x, axis) &&
           node_elements(x) == node_extent(ties->group_of_key, ties->axis);
}

/* The least index that it may be, or the greatest. */
static const GraphNode *farthest(Rewrite *rewrite, const Estimated *index, Side side, int64_t extent) {
    const GraphNode *end = clamped(rewrite, end_of(rewrite, index, side), extent - 1);
    return as_index(rewrite, of_one(rewrite, side == LOW ? PRIMITIVE_CEIL : PRIMITIVE_FLOOR, end));
}

/* The end of what the tied rows of a table hold. The quick rewrite reads only the first and the last. */
static const GraphNode *end_of_rows(Rewrite *rewrite, const Estimated *index, const GraphNode *table, int axis,
                                    Side side) {
    Graph *graph = rewrite->graph;
    const Ties *ties = index->choice.ties;
    const GraphNode *all = graph_reduce(graph, table, outermost[side], 1U << axis);
    if (!ties || !table)
        return all;
    int64_t extent = node_extent(table, axis);
    const GraphNode *last = farthest(rewrite, index, HIGH, extent), *row = farthest(rewrite, index, LOW, extent);
    const GraphNode *end =
        of_two(rewrite, outermost[side], graph_gather(graph, table, row, axis), graph_gather(graph, table, last, axis));
    if (!rewrite->careful)
        return end;
    const GraphNode *left = key_positions(rewrite, ties), *shift = widened_to_real(rewrite, shift_of(rewrite, index));
    for (int read = 2; read < MOST_RIVALS; read++) {
        const GraphNode *least = graph_gather(graph, by_group(rewrite, ties, ties->group_of_key, left, PRIMITIVE_MIN),
                                              ties->group_of_key, ties->axis);
        left = where(rewrite, is_below(rewrite, least, left), left, no_end(rewrite, LOW));
        row = plus(rewrite, at_places(rewrite, index, over_tied(rewrite, ties, left, PRIMITIVE_MIN)), shift);
        row = of_two(rewrite, PRIMITIVE_MIN, as_index(rewrite, clamped(rewrite, row, extent - 1)), last);
        end = of_two(rewrite, outermost[side], end, graph_gather(graph, table, row, axis));
    }
    const GraphNode *rivals = at_places(rewrite, index, over_tied(rewrite, ties, number(rewrite, 1), PRIMITIVE_ADD));
    return where(rewrite, is_above(rewrite, rivals, MOST_RIVALS), all, end);
}

Estimated estimate_open_gather(Rewrite *rewrite, const GraphNode *gather, Estimated plain) {
    const GraphNode *x = gather->arguments[0], *ends[SIDES];
    const Estimated *index = estimated(rewrite, gather->arguments[1]);
    const Ties *ties = index->choice.ties;
    int axis = axis_details(gather)->axis;
    bool in_line = lies_as_keys(index, x, axis);
    /* Where a close call chose among these very values, the other choice has nearly the same one, or the other
     * zero. */
    if (in_line && index->origin->arguments[0] == x)
        return (Estimated){.value = plain.value,
                           .variance = scaled(rewrite, 2, plain.variance),
                           .jumps = plain.jumps,
                           .either_zero = true};
    if (dtype_in(x->dtype, DTYPES_STORED_COMPLEX) || node_elements(x) == 0)
        return unbounded(rewrite, plain, is_open(rewrite, index));
    for (Side side = LOW; side < SIDES; side++) {
        const GraphNode *each = end_of(rewrite, estimated(rewrite, x), side);
        if (!in_line && !is_shared_line(index, x, axis)) {
            ends[side] = end_of_rows(rewrite, index, each, axis, side);
            continue;
        }
        each = in_line ? each : reshaped_like(rewrite, each, key_positions(rewrite, ties));
        ends[side] = at_places(rewrite, index, over_tied(rewrite, ties, each, outermost[side]));
    }
    return opened(rewrite, plain, is_open(rewrite, index), ends);
}

typedef struct {
    const GraphNode *node;
    const Estimated *base, *index, *updates;
    int axis;
    int64_t extent;
    Primitive combine;
} Scatter;

static Scatter scatter_of(const Rewrite *rewrite, const GraphNode *node) {
    const AxisDetails *details = axis_details(node);
    return (Scatter){.node = node,
                     .base = estimated(rewrite, node->arguments[0]),
                     .index = estimated(rewrite, node->arguments[1]),
                     .updates = estimated(rewrite, node->arguments[2]),
                     .axis = details->axis,
                     .extent = node_extent(node, details->axis),
                     .combine = details->combine};
}

/* A place takes one of the updates whose indices are tied with it, or none if they are too few to go round. */
static Estimated estimate_dealt(Rewrite *rewrite, const Scatter *scatter, Estimated plain) {
    const Ties *ties = scatter->index->choice.ties;
    const GraphNode *groups = at_places(rewrite, scatter->index, ties->group_of_chosen), *one = number(rewrite, 1);
    const GraphNode *keys = ties->group_of_key, *ends[SIDES];
    const GraphNode *rivals =
        graph_gather(rewrite->graph, by_group(rewrite, ties, keys, one, PRIMITIVE_ADD), keys, ties->axis);
    const GraphNode *writers =
        graph_gather(rewrite->graph, by_group(rewrite, ties, groups, one, PRIMITIVE_ADD), keys, ties->axis);
    for (Side side = LOW; side < SIDES; side++) {
        const GraphNode *base = end_of(rewrite, scatter->base, side);
        const GraphNode *end =
            by_group(rewrite, ties, groups, end_of(rewrite, scatter->updates, side), outermost[side]);
        end = graph_gather(rewrite->graph, end, keys, ties->axis);
        if (scatter->combine != PRIMITIVE_IDENTITY) {
            end = of_two(rewrite, scatter->combine, base, end);
            if (dtype_in(scatter->node->dtype, DTYPES_FLOAT))
                end = plus(rewrite, end,
                           scaled(rewrite, 2 * outwards[side] * unit_roundoff(scatter->node->dtype),
                                  finite_size(rewrite, end)));
        }
        ends[side] =
            where(rewrite, is_below(rewrite, writers, rivals), of_two(rewrite, outermost[side], end, base), end);
    }
    return opened(rewrite, plain, both(rewrite, is_above(rewrite, rivals, 1), is_above(rewrite, writers, 0)), ends);
}

/* Whether each place lies between the least and the greatest value of some open index. */
static const GraphNode *is_reached(Rewrite *rewrite, const Scatter *scatter) {
    const GraphNode *open = widened_to_real(rewrite, is_open(rewrite, scatter->index)), *marks[SIDES];
    for (Side side = LOW; side < SIDES; side++)
        marks[side] = binned(rewrite, open, scatter->axis, scatter->extent,
                             farthest(rewrite, scatter->index, side, scatter->extent), open, PRIMITIVE_ADD);
    const GraphNode *inside =
        graph_scan(rewrite->graph, minus(rewrite, marks[LOW], marks[HIGH]), PRIMITIVE_ADD, scatter->axis);
    return is_above(rewrite, plus(rewrite, inside, marks[HIGH]), 0);
}

Estimated estimate_open_scatter(Rewrite *rewrite, const GraphNode *node, Estimated plain) {
    Scatter scatter = scatter_of(rewrite, node);
    if (node_elements(node) == 0 || node_elements(node->arguments[1]) == 0 || node_elements(node->arguments[2]) == 0)
        return plain;
    if (dtype_in(node->dtype, DTYPES_STORED_COMPLEX) || scatter.combine == PRIMITIVE_MUL)
        return unbounded(rewrite, plain, is_reached(rewrite, &scatter));
    if (lies_as_keys(scatter.index, node, scatter.axis) &&
        node_extent(node->arguments[2], scatter.axis) <= node_extent(node->arguments[1], scatter.axis))
        return estimate_dealt(rewrite, &scatter, plain);
    /* Any of its line's updates may come to a place that is reached, and any may stay away. */
    const GraphNode *ends[SIDES], *open = is_open(rewrite, scatter.index), *zero = number(rewrite, 0);
    for (Side side = LOW; side < SIDES; side++) {
        const GraphNode *each = end_of(rewrite, scatter.updates, side);
        if (scatter.combine != PRIMITIVE_ADD) {
            ends[side] = of_two(rewrite, outermost[side], end_of(rewrite, scatter.base, side),
                                graph_reduce(rewrite->graph, each, outermost[side], 1U << scatter.axis));
            continue;
        }
        const GraphNode *size = of_two(rewrite, PRIMITIVE_MAX, size_of(rewrite, end_of(rewrite, scatter.updates, LOW)),
                                       size_of(rewrite, end_of(rewrite, scatter.updates, HIGH)));
        size = graph_reduce(rewrite->graph, where(rewrite, open, size, zero), PRIMITIVE_ADD, 1U << scatter.axis);
        ends[side] = plus(rewrite, end_of(rewrite, &plain, side), scaled(rewrite, outwards[side], size));
    }
    return opened(rewrite, plain, is_reached(rewrite, &scatter), ends);
}

Estimated estimate_any_writer(Rewrite *rewrite, const GraphNode *node, Estimated plain) {
    Scatter scatter = scatter_of(rewrite, node);
    const GraphNode *indices = scatter.index->value, *ends[SIDES];
    if (node_elements(node) == 0 || node_extent(node->arguments[1], scatter.axis) == 0)
        return plain;
    if (node_extent(node->arguments[1], scatter.axis) == 1) {
        Draft shape = draft_like(NULL, node->arguments[1]);
        shape.dims[scatter.axis] = node->arguments[2]->dims[scatter.axis];
        indices = graph_broadcast(rewrite->graph, indices, shape.rank, shape.dims);
    }
    rewrite->has_ties = true;
    const GraphNode *repeated = is_above(
        rewrite, binned(rewrite, indices, scatter.axis, scatter.extent, indices, number(rewrite, 1), PRIMITIVE_ADD), 1);
    if (dtype_in(node->dtype, DTYPES_STORED_COMPLEX))
        return unbounded(rewrite, plain, repeated);
    for (Side side = LOW; side < SIDES; side++)
        ends[side] = binned(rewrite, node, scatter.axis, scatter.extent, indices,
                            end_of(rewrite, scatter.updates, side), outermost[side]);
    return opened(rewrite, plain, repeated, ends);
}
