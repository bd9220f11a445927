#include "graph/variance/slopes.h"

#include <float.h>
#include <math.h>

/* y = f(x), or f(x, z). */
typedef struct {
    Rewrite *rewrite;
    const Estimated *first, *second;
    const GraphNode *x, *z, *y;
} Point;

typedef const GraphNode *Rule(const Point *at);

static const GraphNode *by_slope(const Point *at, const GraphNode *slope) {
    return weighed(at->rewrite, slope, at->first->variance);
}

static const GraphNode *one_plus(const Point *at, double sign, const GraphNode *x) {
    return plus(at->rewrite, number_like(at->rewrite, x, 1), scaled(at->rewrite, sign, x));
}

static const GraphNode *square(const Point *at, const GraphNode *x) {
    return times(at->rewrite, x, x);
}

static const GraphNode *reciprocal(const Point *at, const GraphNode *x) {
    return of_one(at->rewrite, PRIMITIVE_RCP, x);
}

/* Unbounded where one rounding could take `distance` from a pole to 0. */
static const GraphNode *near_pole(const Point *at, const GraphNode *distance, const Estimated *of) {
    if (!of->variance)
        return NULL;
    return unbounded_where(
        at->rewrite, within_reach(at->rewrite, distance, scaled(at->rewrite, of->jumps ? 1 : 1. / 9, of->variance)));
}

/* Whether an error of `reach` is too large a share of the distance to a pole or a root's end for a slope to follow. */
static const GraphNode *bends_within(const Point *at, const GraphNode *reach, const GraphNode *distance) {
    return is_below(at->rewrite, distance, scaled(at->rewrite, 8, reach));
}

/* Towards a pole the slope grows: an error of r at a distance d moves 1 / d by r / (d (d - r)), or without bound. */
static const GraphNode *steepened(const Point *at, const GraphNode *variance, const GraphNode *distance,
                                  const Estimated *of) {
    Rewrite *rewrite = at->rewrite;
    if (!rewrite->careful || !of->variance)
        return variance;
    const GraphNode *reach = reach_of(rewrite, &(Estimated){.variance = of->variance}, true);
    const GraphNode *size = size_of(rewrite, distance), *left = minus(rewrite, size, reach);
    const GraphNode *steeper = where(rewrite, is_above(rewrite, left, 0),
                                     weighed(rewrite, over(rewrite, size, left), variance), number(rewrite, INFINITY));
    return where(rewrite, of->jumps ? is_below(rewrite, left, size) : bends_within(at, reach, size), steeper, variance);
}

static const GraphNode *with_pole(const Point *at, const GraphNode *slope, const GraphNode *distance) {
    return plus(at->rewrite, steepened(at, by_slope(at, slope), distance, at->first),
                near_pole(at, distance, at->first));
}

/* The slope of a root, which a step away from its end is finite. */
static const GraphNode *root_slope(const Point *at, const GraphNode *distance, double deviations) {
    Rewrite *rewrite = at->rewrite;
    const GraphNode *step = scaled(rewrite, deviations, of_one(rewrite, PRIMITIVE_SQRT, at->first->variance));
    return of_one(rewrite, PRIMITIVE_RSQRT, plus(rewrite, size_of(rewrite, distance), step));
}

static const GraphNode *of_same(const Point *at) {
    return at->first->variance;
}

static const GraphNode *of_rcp(const Point *at) {
    return with_pole(at, square(at, at->y), at->x);
}

/* Near 0, a root falls faster than its slope says, and a subnormal sum may be off by its whole tolerance. */
static const GraphNode *of_sqrt(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    const GraphNode *variance = scaled(rewrite, 0.25, by_slope(at, root_slope(at, at->x, 1.5)));
    if (!rewrite->careful || at->y->dtype != DTYPE_FLOAT64)
        return variance;
    const GraphNode *reach = reach_of(rewrite, at->first, false);
    const GraphNode *least = of_two(rewrite, PRIMITIVE_MAX, minus(rewrite, at->x, reach), number(rewrite, 0));
    const GraphNode *fall = minus(rewrite, at->y, of_one(rewrite, PRIMITIVE_SQRT, least));
    const GraphNode *is_near = of_two(rewrite, PRIMITIVE_OR, bends_within(at, reach, at->x),
                                      is_below(rewrite, at->x, number(rewrite, FLT_MIN)));
    return where(rewrite, is_near, reaching(rewrite, variance, fall), variance);
}

static const GraphNode *of_rsqrt(const Point *at) {
    return scaled(at->rewrite, 0.25, with_pole(at, over(at->rewrite, at->y, at->x), at->x));
}

static const GraphNode *of_exp(const Point *at) {
    return by_slope(at, at->y);
}

static const GraphNode *of_expm1(const Point *at) {
    return by_slope(at, one_plus(at, 1, at->y));
}

static const GraphNode *of_log(const Point *at) {
    return with_pole(at, reciprocal(at, at->x), at->x);
}

static const GraphNode *of_log2(const Point *at) {
    return scaled(at->rewrite, M_LOG2E * M_LOG2E, of_log(at));
}

static const GraphNode *of_log10(const Point *at) {
    return scaled(at->rewrite, M_LOG10E * M_LOG10E, of_log(at));
}

static const GraphNode *of_log1p(const Point *at) {
    return with_pole(at, reciprocal(at, one_plus(at, 1, at->x)), one_plus(at, 1, at->x));
}

static const GraphNode *bell(const Point *at, double sharpness) {
    return of_one(at->rewrite, PRIMITIVE_EXP, scaled(at->rewrite, -sharpness, square(at, at->x)));
}

static const GraphNode *of_erf(const Point *at) {
    return scaled(at->rewrite, 4 / M_PI, by_slope(at, bell(at, 1)));
}

/* A large angle is known so roughly that the curvature counts where the slope is 0. */
static const GraphNode *of_wave(const Point *at) {
    const GraphNode *slope_squared = size_of(at->rewrite, one_plus(at, -1, square(at, at->y)));
    return times(at->rewrite, at->first->variance,
                 plus(at->rewrite, slope_squared, scaled(at->rewrite, 2, at->first->variance)));
}

static const GraphNode *of_tan(const Point *at) {
    const GraphNode *variance = by_slope(at, one_plus(at, 1, square(at, at->y)));
    return steepened(at, variance, of_one(at->rewrite, PRIMITIVE_COS, at->x), at->first);
}

static const GraphNode *of_sinh(const Point *at) {
    return by_slope(at, of_one(at->rewrite, PRIMITIVE_COSH, at->x));
}

static const GraphNode *of_cosh(const Point *at) {
    return by_slope(at, of_one(at->rewrite, PRIMITIVE_SINH, at->x));
}

static const GraphNode *of_tanh(const Point *at) {
    return by_slope(at, one_plus(at, -1, square(at, at->y)));
}

static const GraphNode *of_arc(const Point *at) {
    return by_slope(at, root_slope(at, one_plus(at, -1, square(at, at->x)), 3));
}

static const GraphNode *of_atan(const Point *at) {
    return by_slope(at, reciprocal(at, one_plus(at, 1, square(at, at->x))));
}

static const GraphNode *of_asinh(const Point *at) {
    return by_slope(at, of_one(at->rewrite, PRIMITIVE_RSQRT, one_plus(at, 1, square(at, at->x))));
}

static const GraphNode *of_atanh(const Point *at) {
    const GraphNode *distance = one_plus(at, -1, square(at, at->x));
    return with_pole(at, reciprocal(at, distance), scaled(at->rewrite, 0.5, distance));
}

static const GraphNode *of_sigmoid(const Point *at) {
    return by_slope(at, times(at->rewrite, at->y, one_plus(at, -1, at->y)));
}

static const GraphNode *of_silu(const Point *at) {
    const GraphNode *gate = of_one(at->rewrite, PRIMITIVE_SIGMOID, at->x);
    return by_slope(at, plus(at->rewrite, gate, times(at->rewrite, at->y, one_plus(at, -1, gate))));
}

static const GraphNode *of_gelu(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    const GraphNode *share = scaled(rewrite, 0.5, of_one(rewrite, PRIMITIVE_ERFC, scaled(rewrite, -M_SQRT1_2, at->x)));
    return by_slope(
        at, plus(rewrite, share, scaled(rewrite, M_2_SQRTPI * M_SQRT1_2 / 2, times(rewrite, at->x, bell(at, 0.5)))));
}

static const GraphNode *of_add(const Point *at) {
    return at->first == at->second ? scaled(at->rewrite, 4, at->first->variance)
                                   : plus(at->rewrite, at->first->variance, at->second->variance);
}

/* The product of the two errors is all that is left of a square around 0. */
static const GraphNode *of_mul(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    if (at->first == at->second)
        return plus(rewrite, scaled(rewrite, 4, by_slope(at, at->x)),
                    scaled(rewrite, DEVIATIONS * DEVIATIONS, square(at, at->first->variance)));
    return plus(rewrite, by_slope(at, at->z), weighed(rewrite, at->x, at->second->variance));
}

static const GraphNode *of_div(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    const GraphNode *inverse = reciprocal(at, at->z);
    const GraphNode *from_divisor = weighed(rewrite, at->y, weighed(rewrite, inverse, at->second->variance));
    return plus(rewrite, steepened(at, plus(rewrite, by_slope(at, inverse), from_divisor), at->z, at->second),
                near_pole(at, at->z, at->second));
}

/* A negative base has a power only for a whole exponent, which rounding may make it or not. A huge exponent makes a
 * jump of a base near 1. */
static const GraphNode *of_pow(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    const GraphNode *variance = by_slope(at, times(rewrite, at->z, over(rewrite, at->y, at->x)));
    if (variance && rewrite->careful && at->y->dtype == DTYPE_FLOAT64)
        variance = where(rewrite, is_below(rewrite, at->z, number_like(rewrite, at->z, 1)),
                         steepened(at, variance, at->x, at->first), variance);
    variance = plus(rewrite, variance, near_pole(at, at->x, at->first));
    if (at->first->variance) {
        const GraphNode *near_one =
            within_reach(rewrite, one_plus(at, -1, size_of(rewrite, at->x)), at->first->variance);
        variance =
            plus(rewrite, variance,
                 unbounded_where(rewrite, both(rewrite, near_one, is_above(rewrite, size_of(rewrite, at->z), 0x1p24))));
    }
    if (!at->second->variance || !at->x)
        return variance;
    bool is_real = at->x->dtype == DTYPE_FLOAT64;
    const GraphNode *logarithm = of_one(rewrite, PRIMITIVE_LOG, is_real ? size_of(rewrite, at->x) : at->x);
    variance = plus(rewrite, variance, weighed(rewrite, times(rewrite, at->y, logarithm), at->second->variance));
    if (!is_real)
        return variance;
    const GraphNode *nearly_whole =
        within_reach(rewrite, minus(rewrite, at->z, of_one(rewrite, PRIMITIVE_ROUND, at->z)), at->second->variance);
    return plus(rewrite, variance,
                unbounded_where(rewrite, both(rewrite, is_below(rewrite, at->x, number(rewrite, 0)), nearly_whole)));
}

static const GraphNode *of_atan2(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    const GraphNode *radius_squared = plus(rewrite, square(at, at->x), square(at, at->z));
    return plus(rewrite, by_slope(at, over(rewrite, at->z, radius_squared)),
                weighed(rewrite, over(rewrite, at->x, radius_squared), at->second->variance));
}

/* Near either end of its range, a remainder may jump to the other. */
static const GraphNode *of_remainder(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    const GraphNode *smooth =
        plus(rewrite, at->first->variance, weighed(rewrite, over(rewrite, at->x, at->z), at->second->variance));
    const GraphNode *rest = size_of(rewrite, at->y);
    const GraphNode *to_end = of_two(rewrite, PRIMITIVE_MIN, rest, minus(rewrite, size_of(rewrite, at->z), rest));
    const GraphNode *jump = scaled(rewrite, 1. / (DEVIATIONS * DEVIATIONS), finite_square(rewrite, at->z));
    return plus(rewrite, smooth, where(rewrite, within_reach(rewrite, to_end, smooth), jump, number(rewrite, 0)));
}

/* A sign in doubt moves it by twice its size. */
static const GraphNode *of_copysign(const Point *at) {
    Rewrite *rewrite = at->rewrite;
    if (!at->second->variance)
        return at->first->variance;
    const GraphNode *jump = scaled(rewrite, 4. / (DEVIATIONS * DEVIATIONS), square(at, at->y));
    return plus(rewrite, at->first->variance,
                where(rewrite, within_reach(rewrite, at->z, at->second->variance), jump, number(rewrite, 0)));
}

static Rule *const rules[PRIMITIVE_COUNT] = {
    [PRIMITIVE_NEG] = of_same,
    [PRIMITIVE_ABS] = of_same,
    [PRIMITIVE_CONJ] = of_same,
    [PRIMITIVE_RCP] = of_rcp,
    [PRIMITIVE_SQRT] = of_sqrt,
    [PRIMITIVE_RSQRT] = of_rsqrt,
    [PRIMITIVE_EXP] = of_exp,
    [PRIMITIVE_EXPM1] = of_expm1,
    [PRIMITIVE_LOG] = of_log,
    [PRIMITIVE_LOG2] = of_log2,
    [PRIMITIVE_LOG10] = of_log10,
    [PRIMITIVE_LOG1P] = of_log1p,
    [PRIMITIVE_ERF] = of_erf,
    [PRIMITIVE_ERFC] = of_erf,
    [PRIMITIVE_SIN] = of_wave,
    [PRIMITIVE_COS] = of_wave,
    [PRIMITIVE_TAN] = of_tan,
    [PRIMITIVE_SINH] = of_sinh,
    [PRIMITIVE_COSH] = of_cosh,
    [PRIMITIVE_TANH] = of_tanh,
    [PRIMITIVE_ASIN] = of_arc,
    [PRIMITIVE_ACOS] = of_arc,
    [PRIMITIVE_ACOSH] = of_arc,
    [PRIMITIVE_ATAN] = of_atan,
    [PRIMITIVE_ASINH] = of_asinh,
    [PRIMITIVE_ATANH] = of_atanh,
    [PRIMITIVE_SILU] = of_silu,
    [PRIMITIVE_GELU] = of_gelu,
    [PRIMITIVE_SIGMOID] = of_sigmoid,
    [PRIMITIVE_ADD] = of_add,
    [PRIMITIVE_SUB] = of_add,
    [PRIMITIVE_MUL] = of_mul,
    [PRIMITIVE_DIV] = of_div,
    [PRIMITIVE_POW] = of_pow,
    [PRIMITIVE_ATAN2] = of_atan2,
    [PRIMITIVE_MOD] = of_remainder,
    [PRIMITIVE_FLOOR_MOD] = of_remainder,
    [PRIMITIVE_COPYSIGN] = of_copysign,
};

/* Whether a complex value that overflowed on the way is an infinity or a NaN depends on the kernel, and a function may
 * take only one of them to a finite result. */
static const GraphNode *past_the_range(Rewrite *rewrite, const Estimated *x) {
    if (!x->variance)
        return NULL;
    return where(rewrite, is_below(rewrite, size_of(rewrite, x->value), number(rewrite, FLT_MAX / 2)),
                 number(rewrite, 0), number(rewrite, INFINITY));
}

const GraphNode *inherited_variance(Rewrite *rewrite, Primitive primitive, const Estimated *const *arguments,
                                    const GraphNode *result) {
    const Estimated *first = arguments[0], *second = arguments[primitive_def(primitive)->arity - 1];
    if (!result || (!first->variance && !second->variance))
        return NULL;
    bool is_linear = rules[primitive] == of_same || rules[primitive] == of_add || rules[primitive] == of_mul;
    if (!rules[primitive] || (!is_linear && !dtype_in(result->dtype, DTYPES_INEXACT)))
        return unbounded_if_any(rewrite, plus(rewrite, first->variance, second->variance));
    const GraphNode *variance = rules[primitive](&(Point){rewrite, first, second, first->value, second->value, result});
    if (is_linear || !dtype_in(result->dtype, DTYPES_COMPLEX))
        return variance;
    return plus(rewrite, variance, plus(rewrite, past_the_range(rewrite, first), past_the_range(rewrite, second)));
}
