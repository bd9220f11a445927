#include "graph/variance/rewrite.h"

#include <math.h>

DType wide_dtype(DType dtype) {
    dtype = dtype_traits(dtype)->arithmetic;
    return dtype_in(dtype, DTYPES_COMPLEX) ? DTYPE_COMPLEX128 : dtype_in(dtype, DTYPES_FLOAT) ? DTYPE_FLOAT64 : dtype;
}

const GraphNode *widened(Rewrite *rewrite, const GraphNode *x) {
    return x ? graph_cast(rewrite->graph, x, wide_dtype(x->dtype), CAST_STEP) : NULL;
}

const GraphNode *widened_to_real(Rewrite *rewrite, const GraphNode *x) {
    return x && dtype_in(x->dtype, DTYPES_COMPLEX) ? widened(rewrite, x)
                                                   : graph_cast(rewrite->graph, x, DTYPE_FLOAT64, CAST_STEP);
}

const GraphNode *number(Rewrite *rewrite, double value) {
    return graph_constant(rewrite->graph, DTYPE_FLOAT64, value);
}

const GraphNode *number_like(Rewrite *rewrite, const GraphNode *like, double value) {
    return like ? graph_constant(rewrite->graph, like->dtype, value) : NULL;
}

const GraphNode *of_one(Rewrite *rewrite, Primitive primitive, const GraphNode *x) {
    return graph_unary(rewrite->graph, primitive, x);
}

const GraphNode *of_two(Rewrite *rewrite, Primitive primitive, const GraphNode *x, const GraphNode *y) {
    return graph_binary(rewrite->graph, primitive, x, y);
}

const GraphNode *where(Rewrite *rewrite, const GraphNode *condition, const GraphNode *x, const GraphNode *y) {
    return graph_select(rewrite->graph, condition, x, y);
}

const GraphNode *plus(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return x && y ? of_two(rewrite, PRIMITIVE_ADD, x, y) : x ? x : y;
}

/* The factor comes first, where the next step's loop can take it over. */
const GraphNode *scaled(Rewrite *rewrite, double factor, const GraphNode *x) {
    return factor == 1 ? x : times(rewrite, number_like(rewrite, x, factor), x);
}

static const GraphNode *real_stand_in(Rewrite *rewrite, const GraphNode *x) {
    return x && dtype_in(x->dtype, DTYPES_COMPLEX) ? of_one(rewrite, PRIMITIVE_ABS, x) : widened_to_real(rewrite, x);
}

const GraphNode *weighed(Rewrite *rewrite, const GraphNode *slope, const GraphNode *variance) {
    Scalar constant;
    if (slope && node_constant(slope, &constant) && cabsl(constant) > 0x1p-400 && cabsl(constant) < 0x1p400)
        return scaled(rewrite, (double)(cabsl(constant) * cabsl(constant)), variance);
    return variance ? of_two(rewrite, PRIMITIVE_WEIGH, real_stand_in(rewrite, slope), variance) : NULL;
}

const GraphNode *or_zero(Rewrite *rewrite, const GraphNode *x) {
    return x ? x : number(rewrite, 0);
}

const GraphNode *minus(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return of_two(rewrite, PRIMITIVE_SUB, x, y);
}

/* The factor of a node that `scaled` made; else 0. */
static double factor_of(const GraphNode *node) {
    Scalar factor;
    return is_step(node, PRIMITIVE_MUL) && node_constant(node->arguments[0], &factor) ? (double)creall(factor) : 0;
}

/* False if the sum does not hold the term. `*rest` may be NULL, for 0. */
static bool take_out(Rewrite *rewrite, const GraphNode *sum, const GraphNode *term, int depth, const GraphNode **rest) {
    double excess = factor_of(sum) - factor_of(term);
    if (factor_of(term) > 0 && excess >= 0 && sum->arguments[1] == term->arguments[1]) {
        *rest = excess > 0 ? scaled(rewrite, excess, sum->arguments[1]) : NULL;
        return true;
    }
    for (int i = 1; depth > 0 && is_step(sum, PRIMITIVE_ADD) && i >= 0; i--) {
        if (take_out(rewrite, sum->arguments[i], term, depth - 1, rest)) {
            *rest = plus(rewrite, sum->arguments[!i], *rest);
            return true;
        }
    }
    return false;
}

const GraphNode *less_term(Rewrite *rewrite, const GraphNode *variance, const GraphNode *term) {
    const GraphNode *rest;
    return variance && term && take_out(rewrite, variance, term, 2, &rest)
               ? or_zero(rewrite, rest)
               : of_two(rewrite, PRIMITIVE_MAX, minus(rewrite, variance, term), number(rewrite, 0));
}

const GraphNode *times(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return of_two(rewrite, PRIMITIVE_MUL, x, y);
}

const GraphNode *over(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return of_two(rewrite, PRIMITIVE_DIV, x, y);
}

const GraphNode *is_below(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return of_two(rewrite, PRIMITIVE_LESS, x, y);
}

const GraphNode *is_above(Rewrite *rewrite, const GraphNode *x, double bound) {
    return is_below(rewrite, number_like(rewrite, x, bound), x);
}

const GraphNode *is_nan(Rewrite *rewrite, const GraphNode *x) {
    return of_two(rewrite, PRIMITIVE_NOT_EQUAL, x, x);
}

const GraphNode *is_finite(Rewrite *rewrite, const GraphNode *x) {
    return is_below(rewrite, size_of(rewrite, x), number(rewrite, INFINITY));
}

const GraphNode *are_same(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return of_two(rewrite, PRIMITIVE_OR, of_two(rewrite, PRIMITIVE_EQUAL, x, y),
                  both(rewrite, is_nan(rewrite, x), is_nan(rewrite, y)));
}

const GraphNode *both(Rewrite *rewrite, const GraphNode *x, const GraphNode *y) {
    return of_two(rewrite, PRIMITIVE_AND, x, y);
}

const GraphNode *size_of(Rewrite *rewrite, const GraphNode *x) {
    return of_one(rewrite, PRIMITIVE_ABS, widened_to_real(rewrite, x));
}

const GraphNode *finite_size(Rewrite *rewrite, const GraphNode *x) {
    return where(rewrite, is_finite(rewrite, x), size_of(rewrite, x), number(rewrite, 0));
}

const GraphNode *finite_square(Rewrite *rewrite, const GraphNode *x) {
    return of_two(rewrite, PRIMITIVE_NOISE, real_stand_in(rewrite, x), number(rewrite, 0));
}

/* A jump of 1 has a tolerance of 1, which must reach a difference of 1 whatever the last bit. */
const GraphNode *within_reach(Rewrite *rewrite, const GraphNode *difference, const GraphNode *variance) {
    const GraphNode *size = real_stand_in(rewrite, difference);
    return is_below(rewrite, times(rewrite, size, size),
                    scaled(rewrite, DEVIATIONS * DEVIATIONS * (1 + 0x1p-20), variance));
}

const GraphNode *unbounded_where(Rewrite *rewrite, const GraphNode *condition) {
    return where(rewrite, condition, number(rewrite, INFINITY), number(rewrite, 0));
}

const GraphNode *unbounded_if_any(Rewrite *rewrite, const GraphNode *variance) {
    return unbounded_where(rewrite, is_above(rewrite, variance, 0));
}

const GraphNode *reshaped_like(Rewrite *rewrite, const GraphNode *x, const GraphNode *like) {
    return like ? graph_reshape(rewrite->graph, x, like->rank, like->dims) : NULL;
}

const GraphNode *flattened(Rewrite *rewrite, const GraphNode *x) {
    return x ? graph_reshape(rewrite->graph, x, 1, (Dim[]){dim_constant(node_elements(x))}) : NULL;
}

const GraphNode *iota_along(Rewrite *rewrite, const GraphNode *shape, int axis) {
    Dim dims[GRAPH_MAX_RANK];
    for (int i = 0; i < shape->rank; i++)
        dims[i] = i == axis ? shape->dims[i] : dim_constant(1);
    return graph_reshape(rewrite->graph, graph_iota(rewrite->graph, shape->dims[axis]), shape->rank, dims);
}
