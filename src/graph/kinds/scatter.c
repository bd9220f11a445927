/* Elements written or combined into places given by index along an axis. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/choices.h"
#include "graph/variance/folds.h"

enum { BASE, INDICES, UPDATES };

/* How many updates a line takes. */
static int64_t updates_along(const GraphNode *node) {
    int axis = axis_details(node)->axis;
    int64_t indices = node_extent(node->arguments[INDICES], axis);
    return indices == 1 ? node_extent(node->arguments[UPDATES], axis) : indices;
}

static bool naive_line(const NaiveStep *step, const Cursor *at) {
    const AxisDetails *details = axis_details(step->node);
    const NaiveArray *result = step->result, *base = step->arguments[BASE], *indices = step->arguments[INDICES];
    const NaiveArray *updates = step->arguments[UPDATES];
    int axis = details->axis, rank = result->rank;
    for (int64_t k = 0; k < result->extents[axis]; k++)
        naive_move(result, at->index + k * result->strides[axis], base,
                   naive_offset(base, at->position, rank) + k * base->strides[axis]);
    for (int64_t k = 0, index; k < updates_along(step->node); k++) {
        if (!naive_index(step, indices, naive_offset(indices, at->position, rank) + k * indices->strides[axis],
                         result->extents[axis], &index))
            return false;
        int64_t to = at->index + index * result->strides[axis],
                from = naive_offset(updates, at->position, rank) + k * updates->strides[axis];
        if (details->combine == PRIMITIVE_IDENTITY)
            naive_move(result, to, updates, from);
        else
            naive_set(result, to,
                      naive_apply(details->combine,
                                  (Scalar[MAX_ARITY]){naive_get(result, to), naive_get(updates, from)}, result->dtype));
    }
    return true;
}

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result))
        if (at.position[axis_details(step->node)->axis] == 0 && !naive_line(step, &at))
            return false;
    return true;
}

static const GraphNode *replace(Rewrite *rewrite, const GraphNode *node, const GraphNode *const *arguments) {
    return graph_scatter(rewrite->graph, arguments[BASE], estimated(rewrite, node->arguments[INDICES])->value,
                         arguments[UPDATES], PRIMITIVE_IDENTITY, axis_details(node)->axis);
}

/* As a fold, its terms are the base and then the updates, in one line. */
static const GraphNode *line_up(Rewrite *rewrite, const GraphNode *node, const GraphNode *const *arguments) {
    Draft shape = draft_like(NULL, node);
    int axis = axis_details(node)->axis;
    const GraphNode *base = graph_broadcast(rewrite->graph, arguments[BASE], node->rank, node->dims);
    shape.dims[axis] = dim_constant(updates_along(node));
    const GraphNode *parts[] = {base, graph_broadcast(rewrite->graph, arguments[UPDATES], shape.rank, shape.dims)};
    return graph_concat(rewrite->graph, parts, 2, axis);
}

static const GraphNode *apply(const Fold *fold, Primitive combine, const GraphNode *terms) {
    Graph *graph = fold->rewrite->graph;
    Dim length = fold->node->dims[fold->axis], one = dim_constant(1);
    const GraphNode *updates =
        graph_slice(graph, terms, fold->axis, length, dim_constant(updates_along(fold->node)), one);
    return graph_scatter(graph, graph_slice(graph, terms, fold->axis, dim_constant(0), length, one), fold->indices,
                         updates, combine, fold->axis);
}

static Estimated estimate_combined(Rewrite *rewrite, const GraphNode *node) {
    const GraphNode *indices = estimated(rewrite, node->arguments[INDICES])->value, *one = number(rewrite, 1);
    Fold fold = {rewrite, node, apply, NULL, (double)updates_along(node) + 1, axis_details(node)->axis, indices};
    fold.count = apply(&fold, PRIMITIVE_ADD, line_up(rewrite, node, (const GraphNode *[]){one, NULL, one}));
    Estimated terms = estimate_moved(rewrite, node, line_up, node->argument_count);
    return estimate_fold(&fold, &terms);
}

static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    bool replaces = axis_details(node)->combine == PRIMITIVE_IDENTITY;
    Estimated result =
        replaces ? estimate_moved(rewrite, node, replace, node->argument_count) : estimate_combined(rewrite, node);
    /* Repeated indices are rare, so they wait for an appeal. */
    if (replaces && rewrite->careful)
        result = estimate_any_writer(rewrite, node, result);
    if (estimated(rewrite, node->arguments[INDICES])->variance)
        return estimate_open_scatter(rewrite, node, result);
    result.origin = replaces ? node : NULL;
    return result;
}

static double operations(const GraphNode *node) {
    double lines = (double)node_elements(node) / (double)MAX(node_extent(node, axis_details(node)->axis), 1);
    return axis_details(node)->combine == PRIMITIVE_IDENTITY ? 0 : lines * (double)updates_along(node);
}

static const Kind kind = {KIND_SCATTER, naive, estimate, operations, .computes = true};

const GraphNode *graph_scatter(Graph *graph, const GraphNode *base, const GraphNode *indices, const GraphNode *updates,
                               Primitive combine, int axis) {
    const GraphNode *arguments[] = {base, indices, updates};
    if (!graph_accepts(graph, arguments, 3) || !graph_check_indices(graph, base, indices, axis) ||
        !graph_check_alike(graph, "a scatter", base, updates) ||
        (combine != PRIMITIVE_IDENTITY && !graph_check_fold(graph, base, combine)))
        return NULL;
    Draft written = draft_like(&kind, indices), draft = draft_like(&kind, base);
    if (!draft_broadcast(graph, &written, updates, 0))
        return NULL;
    draft.dims[axis] = written.dims[axis];
    if (!graph_broadcast(graph, indices, draft.rank, draft.dims) ||
        !graph_broadcast(graph, updates, draft.rank, draft.dims))
        return NULL;
    return graph_add_along(graph, draft_like(&kind, base), (AxisDetails){.axis = axis, .combine = combine}, arguments,
                           3);
}
