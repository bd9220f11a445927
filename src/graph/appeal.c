#include "graph/appeal.h"

#include "graph/golden_parts.h"
#include "graph/overflow.h"
#include "graph/variance/choices.h"

#include <math.h>

static const GraphNode *negation(Rewrite *rewrite, const GraphNode *condition) {
    return of_two(rewrite, PRIMITIVE_XOR, condition, graph_constant(rewrite->graph, DTYPE_BOOL, 1));
}

/* No finite value comes near one that surely overflows, and a reach past the dtype's range leaves nothing to judge. */
static const GraphNode *leeway_of(Rewrite *rewrite, const Estimated *x, DType stored, bool above) {
    const GraphNode *reach = reach_of(rewrite, x, above), *zero = number(rewrite, 0);
    const GraphNode *bounded =
        of_two(rewrite, PRIMITIVE_LESS_EQUAL, reach, number(rewrite, (double)dtype_traits(stored)->highest));
    const GraphNode *unbounded = number(rewrite, INFINITY);
    if (dtype_in(stored, DTYPES_FLOAT)) {
        const GraphNode *least = minus(rewrite, size_of(rewrite, x->value), reach);
        unbounded = where(rewrite, overflows(rewrite, least, stored), zero, unbounded);
        unbounded =
            where(rewrite, both(rewrite, is_nan(rewrite, reach), negation(rewrite, is_finite(rewrite, x->value))), zero,
                  unbounded);
    }
    const GraphNode *leeway = where(rewrite, bounded, reach, unbounded);
    return x->value ? graph_broadcast(rewrite->graph, leeway, x->value->rank, x->value->dims) : NULL;
}

typedef struct {
    const Judged *judged;
    const GraphNode *result; /* the old node */
    DType held;              /* in which the kernel's values are */
    Rewrite *rewrite;
    const Estimated *golden, *plain; /* by a careful rewrite, and by one that is not */
    const GraphNode *got;            /* widened */
    const GraphNode *rulings;
} Appeal;

/* A later ruling stands over an earlier one. */
static void rule(Appeal *appeal, Ruling ruling, const GraphNode *condition) {
    appeal->rulings =
        where(appeal->rewrite, condition, graph_constant(appeal->rewrite->graph, DTYPE_UINT8, ruling), appeal->rulings);
}

static const Estimated *estimated_in(const Appeal *appeal, Followed values) {
    return estimated(rewrite_graph(appeal->rewrite->graph, appeal->judged->graph, &appeal->result, 1, values, false),
                     appeal->result);
}

/* As the output would hold it. */
static const GraphNode *as_got(const Appeal *appeal, const GraphNode *value) {
    Graph *graph = appeal->rewrite->graph;
    return graph_cast(graph, graph_cast(graph, value, appeal->held, CAST_ROUND), appeal->got->dtype, CAST_STEP);
}

static const GraphNode *got_is(const Appeal *appeal, const GraphNode *value) {
    return are_same(appeal->rewrite, appeal->got, as_got(appeal, value));
}

/* The given reach and the output's own rounding, as two errors of chance; but a jump is reached, and then rounded. */
static const GraphNode *tolerance_around(const Appeal *appeal, const GraphNode *value, const GraphNode *reach) {
    Rewrite *rewrite = appeal->rewrite;
    const GraphNode *own = rounding_variance(rewrite, widened_to_real(rewrite, value), appeal->held, 0);
    const GraphNode *squared =
        plus(rewrite, reach ? times(rewrite, reach, reach) : NULL, scaled(rewrite, DEVIATIONS * DEVIATIONS, own));
    return of_two(rewrite, PRIMITIVE_MAX, of_one(rewrite, PRIMITIVE_SQRT, squared),
                  plus(rewrite, reach, of_one(rewrite, PRIMITIVE_SQRT, scaled(rewrite, 3, own))));
}

static const GraphNode *got_is_near(const Appeal *appeal, const GraphNode *value, const GraphNode *reach) {
    Rewrite *rewrite = appeal->rewrite;
    const GraphNode *error =
        size_of(rewrite, minus(rewrite, appeal->got, graph_cast(rewrite->graph, value, appeal->got->dtype, CAST_STEP)));
    return both(rewrite, is_finite(rewrite, error),
                of_two(rewrite, PRIMITIVE_LESS_EQUAL, error, tolerance_around(appeal, value, reach)));
}

/* Whether the kernel's value is near one that left the range on the way. Where that made little difference, it explains
 * little. */
static const GraphNode *got_follows(const Appeal *appeal, const GraphNode *value) {
    Rewrite *rewrite = appeal->rewrite;
    const GraphNode *rounding = scaled(rewrite, unit_roundoff(appeal->result->dtype), finite_size(rewrite, value));
    const GraphNode *gap = size_of(rewrite, minus(rewrite, value, appeal->golden->value)),
                    *most = scaled(rewrite, 16, rounding);
    return both(rewrite, negation(rewrite, is_below(rewrite, gap, rounding)),
                got_is_near(appeal, value, where(rewrite, is_below(rewrite, gap, most), gap, most)));
}

/* A finite value that follows an overflow, as 0 does from a division by infinity, is wrong, but the data's fault. */
static void hear_range(Appeal *appeal, bool not_finite) {
    Rewrite *rewrite = appeal->rewrite;
    const GraphNode *spoilt = negation(rewrite, is_finite(rewrite, appeal->got)), *truth = appeal->golden->value;
    for (Followed values = VALUES_RISING; values <= VALUES_SPOILT; values++) {
        const GraphNode *value = estimated_in(appeal, values)->value;
        const GraphNode *differs = of_two(rewrite, PRIMITIVE_NOT_EQUAL, value, truth);
        if (!dtype_in(appeal->held, DTYPES_ROUNDED)) {
            rule(appeal, RULING_UNJUDGED, both(rewrite, differs, got_is(appeal, value)));
            continue;
        }
        rule(appeal, RULING_UNJUDGED, both(rewrite, differs, got_follows(appeal, value)));
        if (!not_finite)
            continue;
        const GraphNode *follows = got_is(appeal, value);
        if (dtype_in(appeal->held, DTYPES_STORED_COMPLEX))
            follows = both(rewrite, negation(rewrite, is_finite(rewrite, as_got(appeal, value))),
                           rewrite->mixes_parts ? spoilt : is_finite(rewrite, truth));
        rule(appeal, RULING_EXCUSED, both(rewrite, spoilt, follows));
    }
}

/* Whether the node ends in a clamp that keeps it from the dtype's infinity of this sign, 1 or -1. */
static bool is_clamped(const GraphNode *node, DType dtype, int sign) {
    Primitive clamp = sign > 0 ? PRIMITIVE_MIN : PRIMITIVE_MAX;
    for (;;) {
        int followed = 0;
        if (is_step(node, PRIMITIVE_MIN) || is_step(node, PRIMITIVE_MAX)) {
            Scalar bound;
            followed = node_constant(node->arguments[0], &bound);
            if (!followed && !node_constant(node->arguments[1], &bound))
                return false;
            bool is_within = sign * creall(bound) <= dtype_traits(dtype)->highest;
            if (is_within == is_step(node, clamp))
                return is_within;
        } else if (!is_step(node, PRIMITIVE_IDENTITY)) {
            return false;
        }
        node = node->arguments[followed];
    }
}

/* The careful tolerance is around the unrounded value, so it also settles one at the very end of the range. */
static void hear_tolerance(Appeal *appeal) {
    Rewrite *rewrite = appeal->rewrite;
    const Estimated *golden = appeal->golden;
    const Estimated unstored = before_storing(rewrite, appeal->result, appeal->held);
    const GraphNode *reach = leeway_of(rewrite, &unstored, appeal->held, true),
                    *near = got_is_near(appeal, golden->value, reach);
    const GraphNode *at_the_end =
        overflows(rewrite, scaled(rewrite, 1 + 0x1p-7, size_of(rewrite, golden->value)), appeal->held);
    near = both(rewrite, near,
                of_two(rewrite, PRIMITIVE_OR, at_the_end,
                       is_below(rewrite, or_zero(rewrite, appeal->plain->variance), golden->variance)));
    if (golden->keeps_sign && appeal->got->dtype == DTYPE_FLOAT64) {
        const GraphNode *with_sign =
            of_two(rewrite, PRIMITIVE_COPYSIGN, appeal->got, widened_to_real(rewrite, golden->value));
        near = both(rewrite, near, of_two(rewrite, PRIMITIVE_EQUAL, with_sign, appeal->got));
    }
    const GraphNode *unbounded = is_above(rewrite, reach, (double)dtype_traits(appeal->held)->highest);
    rule(appeal, RULING_UNJUDGED, both(rewrite, near, unbounded));
    /* Within reach of a pole, a kernel may also hit it, or pass it into NaN. */
    const GraphNode *unheard =
        of_two(rewrite, PRIMITIVE_EQUAL, appeal->rulings, graph_constant(rewrite->graph, DTYPE_UINT8, RULING_WRONG));
    const GraphNode *at_pole = both(rewrite, unbounded, is_finite(rewrite, or_zero(rewrite, appeal->plain->variance)));
    rule(appeal, RULING_UNJUDGED,
         both(rewrite, both(rewrite, unheard, at_pole), negation(rewrite, is_finite(rewrite, appeal->got))));
    rule(appeal, RULING_RIGHT, both(rewrite, near, is_finite(rewrite, reach)));
    if (appeal->got->dtype != DTYPE_FLOAT64 || !dtype_in(appeal->result->dtype, DTYPES_FLOAT))
        return;
    const GraphNode *farthest =
        plus(rewrite, size_of(rewrite, golden->value), tolerance_around(appeal, golden->value, reach));
    const GraphNode *may_overflow =
        both(rewrite, is_finite(rewrite, reach), overflows(rewrite, farthest, appeal->held));
    for (int sign = -1; sign <= 1; sign += 2)
        if (is_clamped(appeal->result, appeal->held, sign))
            may_overflow = both(rewrite, may_overflow,
                                of_two(rewrite, PRIMITIVE_NOT_EQUAL, appeal->got, number(rewrite, sign * HUGE_VAL)));
    rule(appeal, RULING_EXCUSED,
         both(rewrite, may_overflow,
              of_two(rewrite, PRIMITIVE_EQUAL, appeal->got, scaled(rewrite, INFINITY, golden->value))));
}

/* The careful rewrite knows of more tied rows, and of repeated indices. */
static void hear_sides(Appeal *appeal) {
    Rewrite *rewrite = appeal->rewrite;
    const GraphNode *slack = dtype_in(appeal->held, DTYPES_FLOAT) ? tolerance_around(appeal, appeal->got, NULL) : NULL;
    const GraphNode *reach = wider_reach_to(rewrite, appeal->golden, appeal->plain, appeal->got, slack);
    rule(appeal, RULING_UNJUDGED, is_above(rewrite, reach, 0));
    rule(appeal, RULING_RIGHT, both(rewrite, is_above(rewrite, reach, 0), is_finite(rewrite, reach)));
}

/* A choice in doubt between a number and an infinity has no bound, but only two answers. So its leeway is that of the
 * side which the golden takes, and the other side is right too. */
static void hear_either_side(Appeal *appeal, Golden *golden) {
    Rewrite *rewrite = appeal->rewrite;
    const GraphNode *const *arguments = appeal->result->arguments;
    const Estimated *condition = estimated(rewrite, arguments[0]);
    const Estimated *x = estimated(rewrite, arguments[1]), *y = estimated(rewrite, arguments[2]);
    if (!condition->variance || !golden->above)
        return;
    const GraphNode *open =
        both(rewrite, is_above(rewrite, condition->variance, 0),
             of_two(rewrite, PRIMITIVE_XOR, is_finite(rewrite, x->value), is_finite(rewrite, y->value)));
    const GraphNode *taken = where(rewrite, condition->value, leeway_of(rewrite, x, appeal->held, true),
                                   leeway_of(rewrite, y, appeal->held, true));
    golden->below = where(rewrite, open, taken, golden->below);
    golden->above = where(rewrite, open, taken, golden->above);
    const GraphNode *other = where(rewrite, condition->value, y->value, x->value);
    const GraphNode *reach = where(rewrite, condition->value, reach_of(rewrite, y, true), reach_of(rewrite, x, true));
    rule(appeal, RULING_WRONG, both(rewrite, open, is_finite(rewrite, appeal->got)));
    rule(appeal, RULING_RIGHT,
         both(rewrite, open, of_two(rewrite, PRIMITIVE_OR, got_is(appeal, other), got_is_near(appeal, other, reach))));
}

/* Where a cast to float8 overflows, a kernel may saturate it, and go on with the usual errors. */
static void hear_saturation(Appeal *appeal) {
    Rewrite *rewrite = appeal->rewrite;
    const Estimated *chip = estimated_in(appeal, VALUES_OF_CHIP);
    if (!chip->value || chip->value == appeal->plain->value)
        return;
    const GraphNode *reach =
        of_two(rewrite, PRIMITIVE_MAX, reach_of(rewrite, chip, true), reach_of(rewrite, chip, false));
    const GraphNode *error =
        size_of(rewrite, minus(rewrite, widened_to_real(rewrite, appeal->got), widened_to_real(rewrite, chip->value)));
    const GraphNode *allowed =
        dtype_in(appeal->held, DTYPES_FLOAT) ? tolerance_around(appeal, chip->value, reach) : reach;
    rule(appeal, RULING_EXCUSED,
         both(rewrite, negation(rewrite, are_same(rewrite, chip->value, appeal->plain->value)),
              both(rewrite, is_finite(rewrite, allowed), of_two(rewrite, PRIMITIVE_LESS_EQUAL, error, allowed))));
}

Graph *appeal_graph(const Judged *judged, int result, int got_input, DType got, bool not_finite, Golden *golden) {
    Graph *graph = golden_new_graph(judged->graph);
    const GraphNode *node = judged->results[result],
                    *given = graph_input(graph, got_input, got, node->rank, node->dims);
    Appeal appeal = {.judged = judged,
                     .result = node,
                     .held = got,
                     .rewrite = rewrite_graph(graph, judged->graph, &node, 1, VALUES_TRUE, true)};
    Rewrite *plain = rewrite_graph(graph, judged->graph, &node, 1, VALUES_TRUE, false);
    if (graph->fault)
        return graph;
    *golden = golden_of(plain, node, judged->dtypes[result], leeway_of);
    appeal.plain = estimated(plain, node);
    appeal.golden = estimated(appeal.rewrite, node);
    appeal.got = widened(appeal.rewrite, given);
    appeal.rulings = graph_constant(graph, DTYPE_UINT8, RULING_WRONG);
    if (has_leeway(appeal.golden))
        hear_range(&appeal, not_finite);
    if (has_leeway(appeal.golden) && dtype_in(got, DTYPES_ROUNDED) && !appeal.golden->below && !appeal.golden->origin)
        hear_tolerance(&appeal);
    else if (has_leeway(appeal.golden) && !dtype_in(got, DTYPES_STORED_COMPLEX) && !appeal.golden->origin)
        hear_sides(&appeal);
    if (is_step(node, PRIMITIVE_SELECT) && dtype_in(node->dtype, DTYPES_FLOAT) && dtype_in(got, DTYPES_FLOAT))
        hear_either_side(&appeal, golden);
    for (Followed values = VALUES_OF_CHIP; values <= VALUES_OF_CHIP_THROUGH_INT32; values++) {
        const GraphNode *value = estimated_in(&appeal, values)->value;
        if (value != appeal.golden->value)
            rule(&appeal, RULING_EXCUSED, got_is(&appeal, value));
    }
    if (!dtype_in(got, DTYPES_STORED_COMPLEX) && !appeal.golden->origin &&
        overflow_dtypes(judged->graph, graph_needed(judged->graph, &node, 1)))
        hear_saturation(&appeal);
    if (appeal.golden->origin)
        rule(&appeal, RULING_RIGHT, choice_is_right(appeal.rewrite, appeal.golden, given));
    golden->rulings = graph_broadcast(graph, appeal.rulings, node->rank, node->dims);
    return graph;
}

Graph *unappealed_graph(const Judged *judged, int result, Golden *golden) {
    Graph *graph = golden_new_graph(judged->graph);
    Rewrite *plain = rewrite_graph(graph, judged->graph, &judged->results[result], 1, VALUES_TRUE, false);
    if (!graph->fault)
        *golden = golden_of(plain, judged->results[result], judged->dtypes[result], leeway_of);
    return graph;
}
