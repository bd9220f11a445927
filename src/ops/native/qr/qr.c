/* Qr: x = q r for a matrix or a batch of them. */
#include "ops/native/qr/qr.h"

enum { QR_DTYPES = DTYPES(FLOAT16) | DTYPES(FLOAT32) | DTYPES(FLOAT64) | DTYPES_COMPLEX };

typedef enum { MODE_REDUCED, MODE_COMPLETE, MODE_R } Mode;
static const char *const mode_names[] = {"reduced", "complete", "r", NULL};

typedef struct {
    bool some, full_matrices;
    Mode mode;
} QrAttrs;

static const AttrDef qr_attrs[] = {
    {.name = "some",
     .kind = ATTR_BOOL,
     .offset = offsetof(QrAttrs, some),
     .fallback = "true",
     .summary = "true is mode reduced; false is mode complete"},
    {.name = "full_matrices",
     .kind = ATTR_BOOL,
     .offset = offsetof(QrAttrs, full_matrices),
     .fallback = "false",
     .summary = "true is mode complete; false is mode reduced"},
    {.name = "mode",
     .kind = ATTR_CHOICE,
     .offset = offsetof(QrAttrs, mode),
     .fallback = "reduced",
     .summary = "q has min(m, n) columns, has m columns, or is not computed",
     .choices = mode_names},
    {0},
};

/* The three attributes are spellings of one choice, so those that are given must agree. */
static bool choose_mode(const InferContext *context, Mode *mode, GError **error) {
    const QrAttrs *attrs = context->attrs;
    const struct {
        const char *name;
        const void *field;
        Mode mode;
    } spellings[] = {
        {"some", &attrs->some, attrs->some ? MODE_REDUCED : MODE_COMPLETE},
        {"full_matrices", &attrs->full_matrices, attrs->full_matrices ? MODE_COMPLETE : MODE_REDUCED},
        {"mode", &attrs->mode, attrs->mode},
    };
    const char *chosen_by = NULL;
    *mode = MODE_REDUCED;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (!problem_attr_given(context->problem, spellings[i].field))
            continue;
        if (chosen_by && spellings[i].mode != *mode)
            return invalid_at(error, problem_attr_place(context->problem, spellings[i].field),
                              "%s asks for '%s' but %s asks for '%s'; give only one of some, full_matrices and mode",
                              spellings[i].name, mode_names[spellings[i].mode], chosen_by, mode_names[*mode]);
        chosen_by = spellings[i].name;
        *mode = spellings[i].mode;
    }
    return true;
}

static Shape with_matrix(Shape batch, Dim rows, Dim columns) {
    batch.dims[batch.rank - 2] = rows;
    batch.dims[batch.rank - 1] = columns;
    return batch;
}

static bool qr_infer(InferContext *context, GError **error) {
    const Operand *x = infer_required_input(context, 0);
    if (x->shape.rank < 2)
        return invalid_at(error, x->place, "x has shape %s, of rank %d; Qr needs [..., m, n], of rank 2 to %d",
                          shape_text(context->arena, &x->shape), x->shape.rank, MAX_RANK);
    Mode mode;
    if (!choose_mode(context, &mode, error))
        return false;
    *(QrAttrs *)context->problem->attrs = (QrAttrs){mode != MODE_COMPLETE, mode == MODE_COMPLETE, mode};
    Dim m = x->shape.dims[x->shape.rank - 2], n = x->shape.dims[x->shape.rank - 1];
    Dim inner = mode == MODE_COMPLETE ? m : dim_min(context->dims, m, n);
    *infer_output(context, QR_OUTPUT_Q) =
        mode == MODE_R ? (Shape){.rank = 1, .dims = {dim_constant(0)}} : with_matrix(x->shape, m, inner);
    *infer_output(context, QR_OUTPUT_R) = with_matrix(x->shape, inner, n);
    return true;
}

static double qr_flops(const Plan *plan) {
    QrShape shape = qr_shape(plan);
    return (double)shape.count * qr_matrix_flops(&shape);
}

static const OpDef qr_operators[] = {{
    .name = "Qr",
    .summary = "Householder QR of a matrix or a batch of matrices",
    .example = "x=64,32",
    .inputs = {{.name = "x", .dtypes = QR_DTYPES}},
    .outputs = {{.name = "q", .dtypes = DTYPES_INEXACT}, {.name = "r", .dtypes = DTYPES_INEXACT}},
    .attrs = qr_attrs,
    .attrs_size = sizeof(QrAttrs),
    .infer = qr_infer,
    .solutions = {&qr_lanes, &qr_tall, &qr_unblocked, &qr_blocked, &qr_reference},
    .flops = qr_flops,
    .judge = qr_judge,
}};
REGISTER_OPERATORS(qr_operators);
