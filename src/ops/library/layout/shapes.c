#include "ops/library/layout/shapes.h"

#include <inttypes.h>

const char *operand_described(const InferContext *context, const Operand *input) {
    return arena_printf(context->arena, "%s %s", input->name,
                        input->values ? dims_text(context->arena, input->values->items, input->values->count)
                                      : shape_text(context->arena, &input->shape));
}

static bool is_literal(const Operand *list, int index, int64_t value) {
    return list->values->literal[index] && dim_is(list->values->items[index], value);
}

/* `alternative` ends the message with what else the item may be. */
static bool require_size(InferContext *context, const Operand *list, int index, const char *alternative,
                         GError **error) {
    Dim item = list->values->items[index];
    return infer_require(context, item, IS_AT_LEAST, dim_constant(0)) ||
           invalid_at(error, list->place, "%s holds %s; it must be 0 or more%s", operand_described(context, list),
                      dim_text(context->arena, item), alternative);
}

bool set_output_rank(InferContext *context, const Operand *list, int rank, GError **error) {
    if (rank > MAX_RANK)
        return invalid_at(error, list->place, "%s would give y rank %d; the limit is %d",
                          operand_described(context, list), rank, MAX_RANK);
    infer_output(context, 0)->rank = rank;
    return true;
}

static bool require_item_per_axis(const InferContext *context, const Operand *list, GError **error) {
    const Operand *x = infer_input(context, 0);
    return list->values->count == x->shape.rank ||
           invalid_at(error, list->place, "%s has length %d, but %s has rank %d; give one item for each axis",
                      operand_described(context, list), list->values->count, operand_described(context, x),
                      x->shape.rank);
}

/* The axes of x that Reshape replaces. */
typedef struct {
    int first, count;
} AxisSpan;

static bool replaced_axes(const InferContext *context, AxisSpan *span, GError **error) {
    const ReshapeAttrs *attrs = context->attrs;
    const Operand *x = infer_input(context, 0);
    int rank = x->shape.rank;
    if (attrs->axis < -rank - 1 || attrs->axis > rank)
        return invalid_at(error, problem_attr_place(context->problem, &attrs->axis),
                          "axis is %" PRId64 "; for %s it must be from %d to %d", attrs->axis,
                          operand_described(context, x), -rank - 1, rank);
    span->first = (int)(attrs->axis < 0 ? attrs->axis + rank + 1 : attrs->axis);
    int rest = rank - span->first;
    if (attrs->num_axes < -1 || attrs->num_axes > rest)
        return invalid_at(error, problem_attr_place(context->problem, &attrs->num_axes),
                          "num_axes is %" PRId64 "; for %s from axis %d it must be from 0 to %d, or -1 for all",
                          attrs->num_axes, operand_described(context, x), span->first, rest);
    span->count = attrs->num_axes < 0 ? rest : (int)attrs->num_axes;
    return true;
}

/* Resolves Reshape's target into `dims`, with 1 standing at `*open`, the place of a -1. */
static bool read_target(InferContext *context, AxisSpan span, Dim *dims, int *open, GError **error) {
    const Operand *x = infer_input(context, 0), *target = infer_input(context, 1);
    for (int i = 0; i < target->values->count; i++) {
        dims[i] = target->values->items[i];
        if (is_literal(target, i, -1)) {
            if (*open >= 0)
                return invalid_at(error, target->place, "%s holds -1 twice; only one dimension can be inferred",
                                  operand_described(context, target));
            *open = i;
            dims[i] = dim_constant(1);
        } else if (is_literal(target, i, 0)) {
            if (span.first + i >= x->shape.rank)
                return invalid_at(
                    error, target->place,
                    "the 0 in %s copies axis %d, which %s lacks; for a size of 0 write the expression 0*1",
                    operand_described(context, target), span.first + i, operand_described(context, x));
            dims[i] = x->shape.dims[span.first + i];
        } else if (!require_size(context, target, i, ", or a plain -1 to infer it", error)) {
            return false;
        }
    }
    return true;
}

static bool refuse_count(const InferContext *context, AxisSpan span, Dim have, Dim want, const char *remedy,
                         GError **error) {
    const Operand *x = infer_input(context, 0), *target = infer_input(context, 1);
    const char *part = span.count == x->shape.rank
                           ? ""
                           : arena_printf(context->arena, " in the replaced axes %s",
                                          dims_text(context->arena, x->shape.dims + span.first, span.count));
    return invalid_at(error, target->place, "%s has %s elements%s, and the sizes in %s multiply to %s; %s",
                      operand_described(context, x), dim_text(context->arena, have), part,
                      operand_described(context, target), dim_text(context->arena, want), remedy);
}

static bool infer_open_dimension(InferContext *context, AxisSpan span, Dim *dims, int open, GError **error) {
    int count = infer_input(context, 1)->values->count;
    Dim have = dim_product(context->dims, infer_input(context, 0)->shape.dims + span.first, span.count);
    Dim want = dim_product(context->dims, dims, count), zero = dim_constant(0);
    if (open < 0)
        return infer_require(context, have, IS_EQUAL, want) ||
               refuse_count(context, span, have, want, "they must be equal", error);
    for (int i = 0; i < count; i++)
        if (!infer_require(context, dims[i], IS_NOT_EQUAL, zero))
            return refuse_count(context, span, have, want, "-1 cannot be inferred beside a 0, so give its size", error);
    Dim dividend = have, divisor = want;
    dim_cancel(context->dims, &dividend, &divisor);
    dims[open] = dim_floor_divide(context->dims, dividend, divisor);
    return infer_require(context, dim_modulo(context->dims, dividend, divisor), IS_EQUAL, zero) ||
           refuse_count(context, span, have, want, "to infer -1, that must divide the number of elements", error);
}

bool reshape_infer(InferContext *context, GError **error) {
    const Shape *x = &infer_input(context, 0)->shape;
    const Operand *target = infer_input(context, 1);
    Shape *y = infer_output(context, 0);
    AxisSpan span;
    if (!replaced_axes(context, &span, error) ||
        !set_output_rank(context, target, x->rank - span.count + target->values->count, error))
        return false;
    for (int axis = 0; axis < span.first; axis++)
        y->dims[axis] = x->dims[axis];
    for (int axis = span.first + span.count; axis < x->rank; axis++)
        y->dims[axis + y->rank - x->rank] = x->dims[axis];
    int open = -1;
    return read_target(context, span, y->dims + span.first, &open, error) &&
           infer_open_dimension(context, span, y->dims + span.first, open, error);
}

/* The dimension that lines up with `axis` of a higher rank, from the right; 1 where there is none. */
static Dim aligned_dim(const Shape *shape, int axis, int rank) {
    int own = axis - (rank - shape->rank);
    return own >= 0 ? shape->dims[own] : dim_constant(1);
}

bool broadcast_to_infer(InferContext *context, GError **error) {
    const Operand *x = infer_input(context, 0), *target = infer_input(context, 1);
    Shape *y = infer_output(context, 0);
    if (target->values->count < x->shape.rank)
        return invalid_at(error, target->place, "%s has length %d, but %s has rank %d; give at least that many sizes",
                          operand_described(context, target), target->values->count, operand_described(context, x),
                          x->shape.rank);
    if (!set_output_rank(context, target, target->values->count, error))
        return false;
    for (int axis = 0; axis < y->rank; axis++) {
        Dim from = y->dims[axis] = aligned_dim(&x->shape, axis, y->rank);
        if (is_literal(target, axis, -1))
            continue;
        Dim to = y->dims[axis] = target->values->items[axis];
        if (!require_size(context, target, axis, ", or a plain -1 to keep x's", error))
            return false;
        if (!infer_require_any(context, (Relation[]){{from, IS_EQUAL, dim_constant(1)}, {from, IS_EQUAL, to}}, 2))
            return invalid_at(error, target->place,
                              "%s does not broadcast to %s: axis %d is %s against %s; x's must be equal, or 1",
                              operand_described(context, x), operand_described(context, target), axis - y->rank,
                              dim_text(context->arena, from), dim_text(context->arena, to));
    }
    return true;
}

bool transpose_infer(InferContext *context, GError **error) {
    const Shape *x = &infer_input(context, 0)->shape;
    const Operand *perm = infer_input(context, 1);
    Shape *y = infer_output(context, 0);
    if (!require_item_per_axis(context, perm, error))
        return false;
    y->rank = x->rank;
    bool taken[MAX_RANK] = {0};
    for (int i = 0; i < x->rank; i++) {
        int axis;
        if (!infer_axis(context, perm->values->items[i], x->rank, "an item of perm", perm->place, &axis, error))
            return false;
        if (taken[axis])
            return invalid_at(error, perm->place, "%s names axis %d twice; name each axis once",
                              operand_described(context, perm), axis);
        taken[axis] = true;
        y->dims[i] = x->dims[axis];
    }
    return true;
}

bool tile_infer(InferContext *context, GError **error) {
    const Shape *x = &infer_input(context, 0)->shape;
    const Operand *multiples = infer_input(context, 1);
    Shape *y = infer_output(context, 0);
    if (!set_output_rank(context, multiples, MAX(x->rank, multiples->values->count), error))
        return false;
    for (int axis = 0; axis < y->rank; axis++) {
        y->dims[axis] = aligned_dim(x, axis, y->rank);
        int item = axis - (y->rank - multiples->values->count);
        if (item < 0)
            continue;
        if (!require_size(context, multiples, item, "", error))
            return false;
        y->dims[axis] = dim_multiply(context->dims, y->dims[axis], multiples->values->items[item]);
    }
    return true;
}

static bool slice_axis(InferContext *context, int axis, Dim *length, GError **error) {
    const Operand *x = infer_input(context, 0), *offsets = infer_input(context, 1), *size = infer_input(context, 2);
    Dim extent = x->shape.dims[axis], offset = offsets->values->items[axis];
    bool to_end = is_literal(size, axis, -1);
    if (!require_size(context, offsets, axis, "", error) ||
        (!to_end && !require_size(context, size, axis, ", or a plain -1 to run to the end", error)))
        return false;
    *length = to_end ? dim_subtract(context->dims, extent, offset) : size->values->items[axis];
    Dim reach = to_end ? offset : dim_add(context->dims, offset, *length);
    return infer_require(context, reach, IS_AT_MOST, extent) ||
           invalid_at(error, to_end ? offsets->place : size->place,
                      "%s and %s reach %s on axis %d of %s; they must stay within %s",
                      operand_described(context, offsets), operand_described(context, size),
                      dim_text(context->arena, reach), axis, operand_described(context, x),
                      dim_text(context->arena, extent));
}

bool slice_infer(InferContext *context, GError **error) {
    Shape *y = infer_output(context, 0);
    if (!require_item_per_axis(context, infer_input(context, 1), error) ||
        !require_item_per_axis(context, infer_input(context, 2), error))
        return false;
    y->rank = infer_input(context, 0)->shape.rank;
    for (int axis = 0; axis < y->rank; axis++)
        if (!slice_axis(context, axis, &y->dims[axis], error))
            return false;
    return true;
}
