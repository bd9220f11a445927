#include "ops/library/layout/strided_slice.h"

#include "ops/library/layout/shapes.h"

enum { X, BEGIN, END, STRIDES };

/* Every axis of x dropped, as many added, and an ellipsis. */
enum { MAX_ITEMS = 2 * MAX_RANK + 1 };

typedef enum { ITEM_RANGE, ITEM_ELLIPSIS, ITEM_NEW_AXIS, ITEM_INDEX } ItemKind;

/* One item of the index, or one axis that its ellipsis stands for. */
typedef struct {
    ItemKind kind;
    int item; /* its place in the lists */
    int axis; /* of x, unless it is a new axis */
} Part;

typedef struct {
    int count;
    Part items[MAX_ITEMS + MAX_RANK];
} Parts;

/* The positions that a part takes along its axis. */
typedef struct {
    Dim first, step, count;
} Range;

static bool has_bit(int64_t mask, int item) {
    return (uint64_t)mask >> item & 1;
}

static ItemKind item_kind(const StridedSliceAttrs *masks, int item) {
    if (has_bit(masks->ellipsis_mask, item))
        return ITEM_ELLIPSIS;
    if (has_bit(masks->new_axis_mask, item))
        return ITEM_NEW_AXIS;
    return has_bit(masks->shrink_axis_mask, item) ? ITEM_INDEX : ITEM_RANGE;
}

static int count_items(const Problem *problem, ItemKind kind) {
    int count = 0;
    for (int item = 0; item < problem->inputs[BEGIN].values->count; item++)
        count += item_kind(problem->attrs, item) == kind;
    return count;
}

static int named_axes(const Problem *problem) {
    return count_items(problem, ITEM_RANGE) + count_items(problem, ITEM_INDEX);
}

/* An index without an ellipsis has one at its end. */
static Parts expand_index(const Problem *problem) {
    int items = problem->inputs[BEGIN].values->count, axis = 0;
    int unnamed = problem->inputs[X].shape.rank - named_axes(problem);
    Parts parts = {0};
    for (int item = 0; item <= items; item++) {
        ItemKind kind = item < items ? item_kind(problem->attrs, item) : ITEM_ELLIPSIS;
        if (kind != ITEM_ELLIPSIS)
            parts.items[parts.count++] = (Part){kind, item, kind == ITEM_NEW_AXIS ? axis : axis++};
        for (; kind == ITEM_ELLIPSIS && unnamed > 0; unnamed--)
            parts.items[parts.count++] = (Part){kind, item, axis++};
    }
    return parts;
}

static bool is_negative_literal(const Values *list, int item) {
    return list->literal[item] && list->items[item].constant < 0;
}

/* The position that an item of begin or end names, held within the two limits. */
static Dim clamped_position(DimPool *pool, const Values *list, int item, Dim extent, Dim lowest, Dim highest) {
    /* Exporters write an open end as the largest or smallest integer. */
    if (dim_is(list->items[item], INT64_MAX))
        return highest;
    if (dim_is(list->items[item], INT64_MIN))
        return lowest;
    return is_negative_literal(list, item) ? dim_max(pool, dim_add(pool, extent, list->items[item]), lowest)
                                           : dim_min(pool, list->items[item], highest);
}

static Range stepped_range(DimPool *pool, const Problem *problem, int item, Dim extent) {
    const StridedSliceAttrs *masks = problem->attrs;
    const Values *begin = problem->inputs[BEGIN].values, *end = problem->inputs[END].values;
    bool backward = is_negative_literal(problem->inputs[STRIDES].values, item);
    Dim lowest = dim_constant(backward ? -1 : 0), highest = dim_add(pool, extent, lowest);
    Dim first = backward ? highest : lowest, stop = backward ? lowest : highest;
    if (!has_bit(masks->begin_mask, item))
        first = clamped_position(pool, begin, item, extent, lowest, highest);
    if (!has_bit(masks->end_mask, item))
        stop = clamped_position(pool, end, item, extent, lowest, highest);
    Dim step = problem->inputs[STRIDES].values->items[item];
    if (dim_is(step, INT64_MIN)) /* cannot be negated, and the next number also steps past any axis */
        step = dim_constant(-INT64_MAX);
    Dim to_last = dim_add(pool, dim_subtract(pool, stop, first), dim_constant(backward ? 1 : -1));
    Dim count = dim_add(pool, dim_floor_divide(pool, to_last, step), dim_constant(1));
    return (Range){first, step, dim_max(pool, count, dim_constant(0))};
}

static Range part_range(DimPool *pool, const Problem *problem, Part part) {
    Dim zero = dim_constant(0), one = dim_constant(1);
    if (part.kind == ITEM_NEW_AXIS)
        return (Range){zero, one, one};
    Dim extent = problem->inputs[X].shape.dims[part.axis];
    if (part.kind == ITEM_ELLIPSIS)
        return (Range){zero, one, extent};
    if (part.kind == ITEM_RANGE)
        return stepped_range(pool, problem, part.item, extent);
    const Values *begin = problem->inputs[BEGIN].values;
    return (Range){dim_add(pool, begin->items[part.item], is_negative_literal(begin, part.item) ? extent : zero), one,
                   one};
}

static bool check_lists(InferContext *context, GError **error) {
    const Problem *problem = context->problem;
    const StridedSliceAttrs *masks = context->attrs;
    const Operand *x = infer_input(context, X), *begin = infer_input(context, BEGIN);
    int items = begin->values->count;
    for (const Operand *list = begin + 1; list <= infer_input(context, STRIDES); list++)
        if (list->values->count != items)
            return invalid_at(error, list->place, "%s has length %d, but begin has length %d; they must be equal",
                              operand_described(context, list), list->values->count, items);
    if (items > MAX_ITEMS)
        return invalid_at(error, begin->place, "begin has length %d; the limit is %d", items, MAX_ITEMS);
    if (count_items(problem, ITEM_ELLIPSIS) > 1)
        return invalid_at(error, problem_attr_place(problem, &masks->ellipsis_mask),
                          "ellipsis_mask marks %d items; at most one can be an ellipsis",
                          count_items(problem, ITEM_ELLIPSIS));
    if (named_axes(problem) > x->shape.rank)
        return invalid_at(error, begin->place, "%s slices %d axes, but %s has rank %d; give at most one item an axis",
                          operand_described(context, begin), named_axes(problem), operand_described(context, x),
                          x->shape.rank);
    int rank = x->shape.rank + count_items(problem, ITEM_NEW_AXIS) - count_items(problem, ITEM_INDEX);
    return set_output_rank(context, begin, rank, error);
}

/* Only a plain number may be negative, so that the same formula holds for every binding. */
static bool check_item(InferContext *context, int input, int item, int least, GError **error) {
    const Operand *list = infer_input(context, input);
    Dim value = list->values->items[item];
    return is_negative_literal(list->values, item) || infer_require(context, value, IS_AT_LEAST, dim_constant(least)) ||
           invalid_at(error, list->place, "%s holds %s; it must be %d or more, or a plain negative number",
                      operand_described(context, list), dim_text(context->arena, value), least);
}

static bool check_index(InferContext *context, Part part, GError **error) {
    const Operand *x = infer_input(context, X), *begin = infer_input(context, BEGIN);
    Dim extent = x->shape.dims[part.axis], position = part_range(context->dims, context->problem, part).first;
    return (infer_require(context, position, IS_AT_LEAST, dim_constant(0)) &&
            infer_require(context, position, IS_AT_MOST, dim_subtract(context->dims, extent, dim_constant(1)))) ||
           invalid_at(error, begin->place, "%s picks element %s on axis %d of %s; it must be one of that axis's %s",
                      operand_described(context, begin), dim_text(context->arena, begin->values->items[part.item]),
                      part.axis, operand_described(context, x), dim_text(context->arena, extent));
}

static bool check_part(InferContext *context, Part part, GError **error) {
    const StridedSliceAttrs *masks = context->attrs;
    if (part.kind == ITEM_INDEX)
        return check_item(context, BEGIN, part.item, 0, error) && check_index(context, part, error);
    if (part.kind != ITEM_RANGE)
        return true;
    return (has_bit(masks->begin_mask, part.item) || check_item(context, BEGIN, part.item, 0, error)) &&
           (has_bit(masks->end_mask, part.item) || check_item(context, END, part.item, 0, error)) &&
           check_item(context, STRIDES, part.item, 1, error);
}

bool strided_slice_infer(InferContext *context, GError **error) {
    if (!check_lists(context, error))
        return false;
    Parts parts = expand_index(context->problem);
    Dim *dim = infer_output(context, 0)->dims;
    for (const Part *part = parts.items; part < parts.items + parts.count; part++) {
        if (!check_part(context, *part, error))
            return false;
        if (part->kind != ITEM_INDEX)
            *dim++ = part_range(context->dims, context->problem, *part).count;
    }
    return true;
}

ViewMap strided_slice_view(const Problem *problem) {
    DimPool pool = {.arena = problem->arena};
    Parts parts = expand_index(problem);
    ViewMap view = {0};
    for (const Part *part = parts.items; part < parts.items + parts.count; part++) {
        Range range = part_range(&pool, problem, *part);
        if (part->kind != ITEM_NEW_AXIS)
            view.starts[part->axis] = range.first;
        if (part->kind == ITEM_INDEX)
            continue;
        /* A step that is never taken may be large enough to overflow. */
        view.axes[view.rank++] = dim_is(range.count, 1) ? (ViewAxis){range.count, 0, range.count}
                                                        : (ViewAxis){range.count, 1U << part->axis, range.step};
    }
    return view;
}
