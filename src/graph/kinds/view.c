/* The same elements, seen otherwise. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/ties.h"

#include <string.h>

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    const ViewDetails *details = view_details(step->node);
    const NaiveArray *x = step->arguments[0];
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        Cursor from = cursor_at(x, details->reshapes ? at.index : 0);
        for (int own = 0; !details->reshapes && own < x->rank; own++) {
            from.position[own] = details->map.starts[own].constant;
            for (int axis = 0; axis < details->map.rank; axis++)
                if (details->map.axes[axis].walks >> own & 1U)
                    from.position[own] += at.position[axis] * details->map.axes[axis].step.constant;
        }
        naive_move(step->result, at.index, x, naive_offset(x, from.position, x->rank));
    }
    return true;
}

/* Whether it shows all of x, in x's order. */
static bool keeps_order(const ViewMap *view, const GraphNode *x) {
    int own = 0;
    for (int axis = 0;; axis++, own++) {
        while (axis < view->rank && dim_is(view->axes[axis].extent, 1))
            axis++;
        while (own < x->rank && dim_is(x->dims[own], 1))
            own++;
        if (axis == view->rank || own == x->rank)
            return axis == view->rank && own == x->rank;
        const ViewAxis *next = &view->axes[axis];
        if (next->walks != 1U << own || !dim_is(next->step, 1) || !dim_is(view->starts[own], 0) ||
            !dim_identical(next->extent, x->dims[own]))
            return false;
    }
}

static const GraphNode *apply(Rewrite *rewrite, const GraphNode *node, const GraphNode *const *arguments) {
    return view_details(node)->reshapes ? graph_reshape(rewrite->graph, arguments[0], node->rank, node->dims)
                                        : graph_view(rewrite->graph, arguments[0], &view_details(node)->map);
}

/* Whether it only picks among the elements of each line along one axis, and repeats none. */
static bool keeps_lines(const GraphNode *node, int along) {
    const GraphNode *x = node->arguments[0];
    const ViewDetails *details = view_details(node);
    bool keeps = !details->reshapes && node->rank == x->rank;
    for (int axis = 0; keeps && axis < node->rank; axis++) {
        const ViewAxis *own = &details->map.axes[axis];
        keeps = (dim_is(own->extent, 1) || (own->walks == 1U << axis && (axis == along || dim_is(own->step, 1)))) &&
                (axis == along || dim_identical(own->extent, x->dims[axis]));
    }
    return keeps;
}

static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    Estimated moved = estimate_moved(rewrite, node, apply, 1);
    const Estimated *x = estimated(rewrite, node->arguments[0]);
    bool in_order = view_details(node)->reshapes || keeps_order(&view_details(node)->map, node->arguments[0]);
    if (in_order || x->choice.ties)
        moved.origin = x->origin;
    if (!x->choice.ties)
        return moved;
    moved.choice = x->choice;
    moved.choice.keeps_lines = x->choice.keeps_lines && keeps_lines(node, x->choice.ties->axis);
    if (!in_order || x->choice.places)
        moved.choice.places = apply(rewrite, node, (const GraphNode *[]){places_of(rewrite, x)});
    return moved;
}

static const Kind kind = {KIND_VIEW, naive, estimate, NULL, .computes = false};

ViewMap view_of_all(const GraphNode *x) {
    ViewMap view = {.rank = x->rank};
    for (int axis = 0; axis < x->rank; axis++)
        view.axes[axis] = (ViewAxis){x->dims[axis], 1U << axis, dim_constant(1)};
    return view;
}

/* `outer` of `inner`, as one view, where each of its axes walks at most one of those. */
static bool compose(DimPool *pool, const ViewMap *outer, const GraphNode *inner, ViewMap *both) {
    const ViewMap *first = &view_details(inner)->map;
    *both = *outer;
    memcpy(both->starts, first->starts, sizeof both->starts);
    for (int axis = 0; axis < outer->rank; axis++) {
        AxisSet walks = outer->axes[axis].walks;
        if (walks & (walks - 1))
            return false;
        if (!walks)
            continue;
        const ViewAxis *walked = &first->axes[g_bit_nth_lsf(walks, -1)];
        both->axes[axis].walks = walked->walks;
        both->axes[axis].step = dim_multiply(pool, outer->axes[axis].step, walked->step);
    }
    for (int axis = 0; axis < first->rank; axis++)
        for (int own = 0; own < inner->arguments[0]->rank; own++)
            if (first->axes[axis].walks >> own & 1U)
                both->starts[own] =
                    dim_add(pool, both->starts[own], dim_multiply(pool, outer->starts[axis], first->axes[axis].step));
    return true;
}

/* The first and the last position that the view shows along an axis of its argument, if they are known. */
static bool span_shown(const ViewMap *view, int along, int64_t *low, int64_t *high) {
    int64_t extent, step;
    if (!dim_is_constant(view->starts[along], low))
        return false;
    *high = *low;
    for (int axis = 0; axis < view->rank; axis++) {
        if (!(view->axes[axis].walks >> along & 1U))
            continue;
        if (!dim_is_constant(view->axes[axis].extent, &extent) || !dim_is_constant(view->axes[axis].step, &step) ||
            extent < 1)
            return false;
        *(step < 0 ? low : high) += (extent - 1) * step;
    }
    return true;
}

/* A sort that stops where the view does, if that saves most of it; else the same. */
static const GraphNode *sort_shown(Graph *graph, const ViewMap *view, const GraphNode *sort) {
    const AxisDetails *details = axis_details(sort);
    int64_t low, high, count;
    if (!span_shown(view, details->axis, &low, &high) || !dim_is_constant(sort->dims[details->axis], &count) ||
        high < 0 || high + 1 >= count / 2)
        return sort;
    return graph_sort(graph, sort->arguments[0], details->axis, dim_constant(high + 1), details->descending,
                      details->stable);
}

/* The part of a join that holds all that the view shows, and the view on it; or NULL. */
static const GraphNode *part_shown(const ViewMap *view, const GraphNode *join, ViewMap *on_part) {
    int along = axis_details(join)->axis;
    int64_t low, high, start = 0, extent;
    if (!span_shown(view, along, &low, &high))
        return NULL;
    for (int i = 0;
         i < join->argument_count && start <= low && dim_is_constant(join->arguments[i]->dims[along], &extent); i++) {
        if (high < start + extent) {
            *on_part = *view;
            on_part->starts[along].constant -= start;
            return join->arguments[i];
        }
        start += extent;
    }
    return NULL;
}

static const GraphNode *add(Graph *graph, const GraphNode *x, Draft draft, const ViewDetails *details) {
    draft.kind = &kind;
    draft.dtype = x->dtype;
    draft.arguments = &x;
    draft.argument_count = 1;
    draft.details = details;
    draft.details_size = sizeof *details;
    return graph_add(graph, &draft);
}

/* An axis that stays in one place is given one form, so that equal views merge. */
static void set_plainly(ViewDetails *details, const ViewMap *view, const GraphNode *x) {
    memset(details, 0, sizeof *details);
    details->map.rank = view->rank;
    for (int own = 0; own < x->rank; own++)
        details->map.starts[own] = view->starts[own];
    for (int axis = 0; axis < view->rank; axis++) {
        const ViewAxis *given = &view->axes[axis];
        bool stays = !given->walks || dim_is(given->extent, 1) || dim_is(given->step, 0);
        details->map.axes[axis].extent = given->extent;
        details->map.axes[axis].walks = stays ? 0 : given->walks;
        details->map.axes[axis].step = stays ? dim_constant(0) : given->step;
    }
}

/* As far as the numbers are known: the libraries see to it, but a slip there must not read other memory. */
static bool lies_within(const ViewMap *view, const GraphNode *x) {
    for (int axis = 0; axis < view->rank; axis++)
        if (view->axes[axis].extent.sum || view->axes[axis].step.sum || view->axes[axis].extent.constant <= 0)
            return true;
    for (int own = 0; own < x->rank; own++) {
        Whole low = view->starts[own].constant, high = low;
        for (int axis = 0; axis < view->rank; axis++)
            if (view->axes[axis].walks >> own & 1U)
                *(view->axes[axis].step.constant < 0 ? &low : &high) +=
                    (Whole)(view->axes[axis].extent.constant - 1) * view->axes[axis].step.constant;
        if (!view->starts[own].sum && !x->dims[own].sum && (low < 0 || high >= x->dims[own].constant))
            return false;
    }
    return true;
}

const GraphNode *graph_view(Graph *graph, const GraphNode *x, const ViewMap *view) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_rank(graph, view->rank))
        return NULL;
    ViewDetails details;
    set_plainly(&details, view, x);
    Draft draft = {.rank = view->rank};
    bool same_shape = view->rank == x->rank;
    for (int axis = 0; axis < view->rank; axis++) {
        draft.dims[axis] = view->axes[axis].extent;
        same_shape = same_shape && dim_identical(draft.dims[axis], x->dims[axis]);
        if (!graph_check_axes(graph, x, view->axes[axis].walks))
            return NULL;
    }
    if (!lies_within(&details.map, x))
        return graph_fail(graph, STATUS_INVALID, "a view of shape %s reaches outside its tensor of shape %s",
                          dims_text(graph->arena, draft.dims, draft.rank), node_shape_text(graph, x));
    if (same_shape && keeps_order(&details.map, x))
        return x;
    for (ViewMap simpler;; set_plainly(&details, &simpler, x)) {
        const GraphNode *part = node_is(x, KIND_CONCAT) ? part_shown(&details.map, x, &simpler) : NULL;
        if (!part &&
            !(node_is(x, KIND_VIEW) && !view_details(x)->reshapes && compose(graph->dims, &details.map, x, &simpler)))
            break;
        x = part ? part : x->arguments[0];
    }
    x = node_is(x, KIND_SORT) ? sort_shown(graph, &details.map, x) : x;
    if (!x)
        return NULL;
    same_shape = view->rank == x->rank;
    for (int axis = 0; same_shape && axis < view->rank; axis++)
        same_shape = dim_identical(draft.dims[axis], x->dims[axis]);
    return same_shape && keeps_order(&details.map, x) ? x : add(graph, x, draft, &details);
}

const GraphNode *graph_permute(Graph *graph, const GraphNode *x, const int *order) {
    if (!graph_accepts(graph, &x, 1))
        return NULL;
    ViewMap all = view_of_all(x), view = all;
    for (int axis = 0; axis < x->rank; axis++) {
        if (!graph_check_axis(graph, x, order[axis]))
            return NULL;
        view.axes[axis] = all.axes[order[axis]];
    }
    return graph_view(graph, x, &view);
}

const GraphNode *graph_slice(Graph *graph, const GraphNode *x, int axis, Dim start, Dim length, Dim step) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_axis(graph, x, axis))
        return NULL;
    ViewMap view = view_of_all(x);
    view.starts[axis] = start;
    view.axes[axis] = (ViewAxis){length, 1U << axis, step};
    return graph_view(graph, x, &view);
}

const GraphNode *graph_broadcast(Graph *graph, const GraphNode *x, int rank, const Dim *dims) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_rank(graph, rank))
        return NULL;
    ViewMap view = {.rank = rank};
    bool fits = rank >= x->rank;
    for (int axis = 0; fits && axis < rank; axis++) {
        int own = axis - (rank - x->rank);
        bool repeats = own < 0 || dim_is(x->dims[own], 1);
        view.axes[axis] = (ViewAxis){dims[axis], repeats ? 0 : 1U << own, dim_constant(1)};
        fits = repeats || dim_identical(x->dims[own], dims[axis]) ||
               constraints_add(
                   graph->constraints, graph->dims,
                   (Relation[]){{x->dims[own], IS_EQUAL, dim_constant(1)}, {x->dims[own], IS_EQUAL, dims[axis]}}, 2);
    }
    return fits ? graph_view(graph, x, &view)
                : graph_fail(graph, STATUS_INVALID, "the shape %s does not broadcast to %s", node_shape_text(graph, x),
                             dims_text(graph->arena, dims, rank));
}

/* Where the two shapes differ only by axes of extent 1, the view that gives the second. */
static bool as_view(const GraphNode *x, int rank, const Dim *dims, ViewMap *view) {
    *view = (ViewMap){.rank = rank};
    for (int axis = 0, own = 0; axis < rank; axis++) {
        while (own < x->rank && dim_is(x->dims[own], 1))
            own++;
        view->axes[axis] =
            (ViewAxis){dims[axis], dim_is(dims[axis], 1) || own == x->rank ? 0 : 1U << own++, dim_constant(1)};
    }
    return keeps_order(view, x);
}

const GraphNode *graph_reshape(Graph *graph, const GraphNode *x, int rank, const Dim *dims) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_rank(graph, rank))
        return NULL;
    if (!graph_require(graph, dim_product(graph->dims, x->dims, x->rank), IS_EQUAL,
                       dim_product(graph->dims, dims, rank)))
        return graph_fail(graph, STATUS_INVALID,
                          "a tensor of shape %s cannot take the shape %s; the element counts must be equal",
                          node_shape_text(graph, x), dims_text(graph->arena, dims, rank));
    while (node_is(x, KIND_VIEW) && (view_details(x)->reshapes || keeps_order(&view_details(x)->map, x->arguments[0])))
        x = x->arguments[0];
    ViewDetails details;
    if (as_view(x, rank, dims, &details.map))
        return graph_view(graph, x, &details.map);
    memset(&details, 0, sizeof details);
    details.reshapes = true;
    Draft draft = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        draft.dims[axis] = dims[axis];
    return add(graph, x, draft, &details);
}

const GraphNode *graph_squeeze(Graph *graph, const GraphNode *x, AxisSet axes) {
    if (!graph_accepts(graph, &x, 1) || !graph_check_axes(graph, x, axes))
        return NULL;
    ViewMap all = view_of_all(x), view = {0};
    for (int axis = 0; axis < x->rank; axis++)
        if (!(axes >> axis & 1U))
            view.axes[view.rank++] = all.axes[axis];
    return graph_view(graph, x, &view);
}
