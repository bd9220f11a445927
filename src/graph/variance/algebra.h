/* Short names for the arithmetic that the variance rules write into the new graph. Real operands are float64. */
#pragma once

#include "graph/kinds.h"

/* float64 or complex128 for an inexact dtype; else its arithmetic dtype. */
DType wide_dtype(DType dtype);
const GraphNode *widened(Rewrite *rewrite, const GraphNode *x);

/* As float64, from any dtype but a complex one, which stays. */
const GraphNode *widened_to_real(Rewrite *rewrite, const GraphNode *x);

const GraphNode *number(Rewrite *rewrite, double value);
const GraphNode *number_like(Rewrite *rewrite, const GraphNode *like, double value);

const GraphNode *of_one(Rewrite *rewrite, Primitive primitive, const GraphNode *x);
const GraphNode *of_two(Rewrite *rewrite, Primitive primitive, const GraphNode *x, const GraphNode *y);
const GraphNode *where(Rewrite *rewrite, const GraphNode *condition, const GraphNode *x, const GraphNode *y);

/* NULL stands for 0 in these, as it does for a variance. */
const GraphNode *plus(Rewrite *rewrite, const GraphNode *x, const GraphNode *y);
const GraphNode *scaled(Rewrite *rewrite, double factor, const GraphNode *x);
const GraphNode *weighed(Rewrite *rewrite, const GraphNode *slope, const GraphNode *variance);
const GraphNode *or_zero(Rewrite *rewrite, const GraphNode *x);

/* A variance less a scaled one, but at least 0. It costs nothing if that is among its last terms. */
const GraphNode *less_term(Rewrite *rewrite, const GraphNode *variance, const GraphNode *term);

const GraphNode *minus(Rewrite *rewrite, const GraphNode *x, const GraphNode *y);
const GraphNode *times(Rewrite *rewrite, const GraphNode *x, const GraphNode *y);
const GraphNode *over(Rewrite *rewrite, const GraphNode *x, const GraphNode *y);
const GraphNode *is_below(Rewrite *rewrite, const GraphNode *x, const GraphNode *y);
const GraphNode *is_above(Rewrite *rewrite, const GraphNode *x, double bound);
const GraphNode *is_nan(Rewrite *rewrite, const GraphNode *x);
const GraphNode *are_same(Rewrite *rewrite, const GraphNode *x, const GraphNode *y); /* equal, or both NaN */
const GraphNode *is_finite(Rewrite *rewrite, const GraphNode *x);
const GraphNode *both(Rewrite *rewrite, const GraphNode *x, const GraphNode *y);

/* Of any dtype, as float64. The last two are 0 for what is not finite. */
const GraphNode *size_of(Rewrite *rewrite, const GraphNode *x);
const GraphNode *finite_size(Rewrite *rewrite, const GraphNode *x);
const GraphNode *finite_square(Rewrite *rewrite, const GraphNode *x);

/* Whether a kernel could see this difference as 0, or with the other sign. */
const GraphNode *within_reach(Rewrite *rewrite, const GraphNode *difference, const GraphNode *variance);

/* A variance that is infinite where the condition holds, or where the given one is not 0. */
const GraphNode *unbounded_where(Rewrite *rewrite, const GraphNode *condition);
const GraphNode *unbounded_if_any(Rewrite *rewrite, const GraphNode *variance);

/* The same elements, in row-major order. */
const GraphNode *reshaped_like(Rewrite *rewrite, const GraphNode *x, const GraphNode *like);
const GraphNode *flattened(Rewrite *rewrite, const GraphNode *x);

/* The int64 positions along one axis of a shape, with extent 1 on its others. */
const GraphNode *iota_along(Rewrite *rewrite, const GraphNode *shape, int axis);
