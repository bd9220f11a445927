/* Elementwise steps of a network's layers. */
#include "ops/maps/maps.h"

typedef enum { FORMAT_NHWC, FORMAT_NDHWC, FORMAT_NCHW, FORMAT_NCDHW } DataFormat;
static const char *const format_names[] = {"NHWC", "NDHWC", "NCHW", "NCDHW", NULL};

typedef struct {
    DataFormat data_format;
} BiasAttrs;

typedef struct {
    bool complex_conj;
} TanhGradAttrs;

static int channel_axis(const BiasAttrs *attrs, int rank) {
    return attrs->data_format == FORMAT_NCHW || attrs->data_format == FORMAT_NCDHW ? 1 : rank - 1;
}

static bool infer_bias_add(InferContext *context, GError **error) {
    const BiasAttrs *attrs = context->attrs;
    const Operand *x = infer_input(context, 0), *bias = infer_input(context, 1);
    const char *format = format_names[attrs->data_format];
    int axis = channel_axis(attrs, x->shape.rank);
    if (axis < 0 || axis >= x->shape.rank)
        return invalid_at(error, x->place, "x %s has no channel axis; in %s it needs a rank of at least %d",
                          shape_text(context->arena, &x->shape), format, MAX(axis, 0) + 1);
    Shape *y = infer_output(context, 0);
    *y = x->shape;
    if (bias->shape.rank != 1 || !infer_unify(context, &y->dims[axis], bias->shape.dims[0]))
        return invalid_at(error, bias->place, "bias is %s; it must be [%s], since axis %d of x %s is the channel in %s",
                          shape_text(context->arena, &bias->shape), dim_text(context->arena, x->shape.dims[axis]), axis,
                          shape_text(context->arena, &x->shape), format);
    return true;
}

static void line_up_bias(const Plan *plan, Tensor *inputs) {
    maps_append_axes(&inputs[1], inputs[0].rank - channel_axis(plan->attrs, inputs[0].rank));
}

static bool both_fit_float32(DType a, DType b) {
    DTypeSet narrow = DTYPES_HALF | DTYPES(FLOAT32);
    return dtype_in(a, narrow) && dtype_in(b, narrow);
}

static const char *choose_tanh_grad(const Problem *problem) {
    return ((const TanhGradAttrs *)problem->attrs)->complex_conj ? "conj(1 - y * y) * dy" : NULL;
}

static const AttrDef bias_attrs[] = {
    {.name = "data_format",
     .kind = ATTR_CHOICE,
     .offset = offsetof(BiasAttrs, data_format),
     .fallback = "NHWC",
     .summary = "Whether the channel is the last axis or axis 1",
     .choices = format_names},
    {0},
};

static const AttrDef tanh_grad_attrs[] = {
    {.name = "complex_conj",
     .kind = ATTR_BOOL,
     .offset = offsetof(TanhGradAttrs, complex_conj),
     .fallback = "false",
     .summary = "Conjugates the factor of dy"},
    {0},
};

static const OpDef operators[] = {
    {
        .name = "BiasAdd",
        .summary = "x + bias; along the channel axis",
        .inputs = {{.name = "x", .dtypes = DTYPES_NUMBER}, {.name = "bias", .dtypes = DTYPES_NUMBER}},
        .attrs = bias_attrs,
        .attrs_size = sizeof(BiasAttrs),
        .details = &(const MapDetails){.line_up = line_up_bias},
        .infer = infer_bias_add,
        MAP_OPERATOR,
    },
    {
        .name = "TanhGrad",
        .summary = "(1 - y * y) * dy",
        .inputs = {{.name = "y", .dtypes = DTYPES_INEXACT}, {.name = "dy", .dtypes = DTYPES_INEXACT}},
        .attrs = tanh_grad_attrs,
        .attrs_size = sizeof(TanhGradAttrs),
        .details = &(const MapDetails){.choose_formula = choose_tanh_grad, .mixes = both_fit_float32},
        .infer = maps_infer,
        MAP_OPERATOR,
    },
};
REGISTER_OPERATORS(operators);
