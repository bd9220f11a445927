/* Operators that take each element from one of their inputs. */
#include "ops/maps/maps.h"

static bool unify_shapes(InferContext *context, Shape *kept, const Shape *other) {
    bool same = kept->rank == other->rank;
    for (int axis = 0; same && axis < kept->rank; axis++)
        same = infer_unify(context, &kept->dims[axis], other->dims[axis]);
    return same;
}

/* Requires `part` to stretch to the leading axes of `whole`. */
static bool stretches_to(InferContext *context, const Shape *part, const Shape *whole) {
    bool fits = part->rank <= whole->rank;
    for (int axis = 0; fits && axis < part->rank; axis++) {
        Dim dim = part->dims[axis];
        fits = infer_require_any(context,
                                 (Relation[]){{dim, IS_EQUAL, dim_constant(1)}, {dim, IS_EQUAL, whole->dims[axis]}}, 2);
    }
    return fits;
}

static bool infer_select(InferContext *context, GError **error) {
    const Operand *condition = infer_input(context, 0), *x1 = infer_input(context, 1), *x2 = infer_input(context, 2);
    Shape *y = infer_output(context, 0);
    *y = x1->shape;
    if (!unify_shapes(context, y, &x2->shape))
        return invalid_at(error, x2->place,
                          "x2 is %s and x1 is %s; give them the same shape, or use SelectV2 to broadcast",
                          shape_text(context->arena, &x2->shape), shape_text(context->arena, &x1->shape));
    if (!stretches_to(context, &condition->shape, y))
        return invalid_at(error, condition->place,
                          "condition %s does not line up with the leading axes of x1 %s; each of its axes must be "
                          "equal to x1's, or 1",
                          shape_text(context->arena, &condition->shape), shape_text(context->arena, y));
    return true;
}

static void line_up_condition(const Plan *plan, Tensor *inputs) {
    maps_append_axes(&inputs[0], plan->outputs[0].rank);
}

/* The shape of `value` takes no part in y's. */
static bool infer_masked_fill(InferContext *context, GError **error) {
    const Operand *value = infer_input(context, 2);
    for (int axis = 0; axis < value->shape.rank; axis++)
        if (!infer_require(context, value->shape.dims[axis], IS_ABOVE, dim_constant(0)))
            return invalid_at(error, value->place, "value %s is empty; it must hold the element to fill with",
                              shape_text(context->arena, &value->shape));
    Shape *y = infer_output(context, 0);
    const Operand *x = infer_input(context, 0), *mask = infer_input(context, 1);
    const Shape *shorter = x->shape.rank < mask->shape.rank ? &x->shape : &mask->shape;
    *y = shorter == &x->shape ? mask->shape : x->shape;
    for (int back = 1; back <= shorter->rank; back++)
        if (!infer_broadcast(context, &y->dims[y->rank - back], shorter->dims[shorter->rank - back]))
            return invalid_at(error, mask->place,
                              "mask %s does not broadcast with x %s: on axis -%d they must be equal, or one of them 1",
                              shape_text(context->arena, &mask->shape), shape_text(context->arena, &x->shape), back);
    return true;
}

static void keep_first_value(G_GNUC_UNUSED const Plan *plan, Tensor *inputs) {
    inputs[2].rank = 0;
}

#define CLIP_INPUTS                                                                                                    \
    {                                                                                                                  \
        {.name = "x", .dtypes = DTYPES_ORDERED}, {.name = "clip_value_min", .dtypes = DTYPES_ORDERED}, {               \
            .name = "clip_value_max", .dtypes = DTYPES_ORDERED                                                         \
        }                                                                                                              \
    }

static const OpDef operators[] = {
    {
        .name = "ClipByValue",
        .summary = "max(min(x, clip_value_max), clip_value_min)",
        .inputs = CLIP_INPUTS,
        .infer = maps_infer,
        MAP_OPERATOR,
    },
    {
        .name = "ClipByValueV2",
        .summary = "min(max(x, clip_value_min), clip_value_max)",
        .inputs = CLIP_INPUTS,
        .infer = maps_infer,
        MAP_OPERATOR,
    },
    {
        .name = "Select",
        .summary = "select(condition, x1, x2); condition lines up with the leading axes",
        .inputs = {{.name = "condition", .dtypes = DTYPES(BOOL)},
                   {.name = "x1", .dtypes = DTYPES_ALL},
                   {.name = "x2", .dtypes = DTYPES_ALL}},
        .details = &(const MapDetails){.line_up = line_up_condition},
        .infer = infer_select,
        MAP_OPERATOR,
    },
    {
        .name = "SelectV2",
        .summary = "select(condition, then, else)",
        .inputs = {{.name = "condition", .dtypes = DTYPES(BOOL)},
                   {.name = "then", .dtypes = DTYPES_ALL},
                   {.name = "else", .dtypes = DTYPES_ALL}},
        .infer = maps_infer,
        MAP_OPERATOR,
    },
    {
        .name = "MaskedFill",
        .summary = "select(mask, value, x); uses the first element of value",
        .inputs = {{.name = "x", .dtypes = DTYPES_ALL},
                   {.name = "mask", .dtypes = DTYPES(BOOL)},
                   {.name = "value", .dtypes = DTYPES_ALL}},
        .details = &(const MapDetails){.line_up = keep_first_value},
        .infer = infer_masked_fill,
        MAP_OPERATOR,
    },
};
REGISTER_OPERATORS(operators);
