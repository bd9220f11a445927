/* Sums of products: every matrix product and einsum. */
#include "graph/draft.h"
#include "graph/naive.h"
#include "graph/variance/folds.h"

#include <math.h>

static double depth_of(const GraphNode *node) {
    double depth = 1;
    for (int axis = 0; axis < node->rank; axis++)
        if (axis_details(node)->axes >> axis & 1U)
            depth *= (double)node_extent(node->arguments[0], axis);
    return depth;
}

/* Adds the products along the last summed axis. Real floats get a loop of their own, since these sums are long. */
static void add_line(Total *total, const NaiveStep *step, const int64_t *position, int axis) {
    enum { RUN = 256 };
    const NaiveArray *a = step->arguments[0], *b = step->arguments[1];
    int64_t i = naive_offset(a, position, a->rank), j = naive_offset(b, position, b->rank);
    bool plain = dtype_in(a->dtype, DTYPES_FLOAT) && a->wide && b->wide;
    for (int64_t left = a->extents[axis]; left > 0;) {
        long double run = 0;
        int64_t count = plain ? MIN(left, RUN) : 1;
        for (int64_t k = 0; plain && k < count; k++)
            run += ((const long double *)a->data)[i + k * a->strides[axis]] *
                   ((const long double *)b->data)[j + k * b->strides[axis]];
        total_add(total,
                  plain ? run
                        : naive_apply(PRIMITIVE_MUL, (Scalar[MAX_ARITY]){naive_get(a, i), naive_get(b, j)}, a->dtype));
        i += count * a->strides[axis];
        j += count * b->strides[axis];
        left -= count;
    }
}

static bool naive(const NaiveStep *step, int64_t first, int64_t end) {
    AxisSet summed = axis_details(step->node)->axes;
    int last = g_bit_nth_msf(summed, -1);
    bool has_terms = depth_of(step->node) > 0;
    for (Cursor at = cursor_at(step->result, first); at.index < end; cursor_advance(&at, step->result)) {
        Total total = total_new(PRIMITIVE_ADD, step->node->dtype);
        for (bool more = has_terms; more;
             more = position_advance(at.position, step->arguments[0], summed & ~(1U << last)))
            add_line(&total, step, at.position, last);
        naive_set(step->result, at.index, total_value(&total));
    }
    return true;
}

static const GraphNode *contracted(Rewrite *rewrite, const GraphNode *node, const GraphNode *a, const GraphNode *b) {
    return graph_contract(rewrite->graph, a, b, axis_details(node)->axes);
}

/* Where the quicker products repay an appeal for data whose squares float32 cannot hold. */
static bool sums_variance_in_float32(const Rewrite *rewrite, const GraphNode *node) {
    enum { LARGE = 16 << 20 }; /* terms */
    return rewrite->values < VALUES_TRUE && dtype_traits(node->dtype)->arithmetic == DTYPE_FLOAT32 &&
           (double)node_elements(node) * depth_of(node) >= LARGE;
}

static const GraphNode *in_float32(Rewrite *rewrite, const GraphNode *x) {
    bool was_widened = x && is_step(x, PRIMITIVE_IDENTITY) && dtype_holds(DTYPE_FLOAT32, x->arguments[0]->dtype) &&
                       x->dtype != x->arguments[0]->dtype;
    return graph_cast(rewrite->graph, was_widened ? x->arguments[0] : x, DTYPE_FLOAT32, CAST_STEP);
}

static const GraphNode *squares_of(Rewrite *rewrite, const Estimated *x, bool narrow) {
    return narrow ? times(rewrite, in_float32(rewrite, x->value), in_float32(rewrite, x->value))
                  : finite_square(rewrite, x->value);
}

/* Of a factor's variance, if it has one, with the other's squares. */
static const GraphNode *inherited_from(Rewrite *rewrite, const GraphNode *node, int side, bool narrow) {
    const Estimated *x = estimated(rewrite, node->arguments[side]);
    if (!x->variance)
        return NULL;
    const GraphNode *factors[2];
    factors[side] = narrow ? in_float32(rewrite, variance_as_term(rewrite, x)) : variance_as_term(rewrite, x);
    factors[!side] = squares_of(rewrite, estimated(rewrite, node->arguments[!side]), narrow);
    return widened(rewrite, contracted(rewrite, node, factors[0], factors[1]));
}

/* Neither float32's rounding nor its range may widen the tolerance, as squares that have underflowed would. */
static const GraphNode *if_within_float32(Rewrite *rewrite, const GraphNode *variance, const Sum *sum) {
    const GraphNode *holds = is_below(rewrite, variance, number(rewrite, INFINITY));
    if (rewrite->values != VALUES_BY_HALVES)
        holds = both(rewrite, holds, is_above(rewrite, sum->squares, 0x1p-100));
    return where(rewrite, holds, scaled(rewrite, 0.99, variance), number(rewrite, 0));
}

static Estimated estimate(Rewrite *rewrite, const GraphNode *node) {
    const Estimated *a = estimated(rewrite, node->arguments[0]), *b = estimated(rewrite, node->arguments[1]);
    bool narrow = sums_variance_in_float32(rewrite, node);
    Sum sum = {
        .node = node,
        .value = contracted(rewrite, node, a->value, b->value),
        .squares =
            widened(rewrite, contracted(rewrite, node, squares_of(rewrite, a, narrow), squares_of(rewrite, b, narrow))),
        .inherited = plus(rewrite, inherited_from(rewrite, node, 0, narrow), inherited_from(rewrite, node, 1, narrow)),
        .count = number(rewrite, depth_of(node)),
        .most = depth_of(node),
        .of_products = true,
        .has_rough_squares = narrow};
    if (may_be_far(rewrite, a) && may_be_far(rewrite, b)) {
        const GraphNode *of_both =
            scaled(rewrite, DEVIATIONS * DEVIATIONS,
                   contracted(rewrite, node, variance_in_full(rewrite, a), variance_in_full(rewrite, b)));
        sum.inherited = where(rewrite, is_below(rewrite, sum.inherited, of_both), of_both, sum.inherited);
    }
    if (limits_range(rewrite))
        sum.sizes = contracted(rewrite, node, finite_size(rewrite, a->value), finite_size(rewrite, b->value));
    Estimated result = estimate_sum(rewrite, &sum);
    result.variance = narrow ? if_within_float32(rewrite, result.variance, &sum) : result.variance;
    return result;
}

/* A multiplication and an addition a term, which take four times as many real operations if complex. */
static double operations(const GraphNode *node) {
    return (double)node_elements(node) * depth_of(node) * (dtype_in(node->dtype, DTYPES_COMPLEX) ? 8 : 2);
}

static const Kind kind = {KIND_CONTRACT, naive, estimate, operations, .computes = true};

const GraphNode *graph_contract(Graph *graph, const GraphNode *a, const GraphNode *b, AxisSet summed) {
    const GraphNode *arguments[] = {a, b};
    if (!graph_accepts(graph, arguments, 2) || !graph_check_alike(graph, "a product", a, b) ||
        !graph_check_axes(graph, a, summed) || !graph_check_dtype(graph, "a product", a, DTYPES_NUMBER))
        return NULL;
    if (!summed)
        return graph_binary(graph, PRIMITIVE_MUL, a, b);
    Draft draft = draft_like(&kind, a);
    if (!draft_broadcast(graph, &draft, b, summed))
        return NULL;
    for (int axis = 0; axis < a->rank; axis++) {
        if (!(summed >> axis & 1U))
            continue;
        if (!graph_require(graph, a->dims[axis], IS_EQUAL, b->dims[axis]))
            return graph_fail(graph, STATUS_INVALID,
                              "a product sums over %s elements of one factor and %s of the other; they must be equal",
                              dim_text(graph->arena, a->dims[axis]), dim_text(graph->arena, b->dims[axis]));
        draft.dims[axis] = dim_constant(1);
    }
    return graph_add_along(graph, draft, (AxisDetails){.axes = summed, .combine = PRIMITIVE_ADD}, arguments, 2);
}
