/* Functions of one tensor. */
#include "ops/maps/maps.h"

typedef struct {
    DType dst_type;
} CastAttrs;

typedef struct {
    long double value;
} MulsAttrs;

static bool retype_abs(Problem *problem, G_GNUC_UNUSED GError **error) {
    problem->outputs[0].kernel_dtype = dtype_traits(problem->inputs[0].dtype)->component;
    return true;
}

static bool retype_cast(Problem *problem, GError **error) {
    Operand *y = &problem->outputs[0];
    y->kernel_dtype = ((const CastAttrs *)problem->attrs)->dst_type;
    problem->compute = problem->inputs[0].dtype;
    if (y->requested && y->requested != y->kernel_dtype)
        return invalid_at(error, y->place, "y is asked for as %s, but dst_type is %s; they must agree",
                          dtype_name(y->requested), dtype_name(y->kernel_dtype));
    return true;
}

static bool retype_muls(Problem *problem, G_GNUC_UNUSED GError **error) {
    if (dtype_in(problem->compute, DTYPES_INTEGER)) {
        problem->compute = DTYPE_FLOAT32;
        problem->exact = !dtype_in(problem->outputs[0].requested, DTYPES_INEXACT | DTYPES(BOOL));
    }
    return true;
}

static long double cast_factor(G_GNUC_UNUSED const Problem *problem) {
    return 1;
}

static long double muls_factor(const Problem *problem) {
    return ((const MulsAttrs *)problem->attrs)->value;
}

static const AttrDef cast_attrs[] = {
    {.name = "dst_type",
     .kind = ATTR_DTYPE,
     .required = true,
     .offset = offsetof(CastAttrs, dst_type),
     .summary = "The dtype of y"},
    {0},
};

static const AttrDef muls_attrs[] = {
    {.name = "value",
     .kind = ATTR_REAL,
     .required = true,
     .offset = offsetof(MulsAttrs, value),
     .summary = "The factor"},
    {0},
};

static const OpDef operators[] = {
    {.name = "Abs",
     .summary = "abs(x); real for complex x",
     MAP_OF_X(DTYPES_ALL),
     .details = &(const MapDetails){.retype = retype_abs}},
    {.name = "Neg", .summary = "-x", MAP_OF_X(DTYPES_NUMBER)},
    {.name = "Sqrt", .summary = "sqrt(x)", MAP_OF_X(DTYPES_INEXACT)},
    {.name = "Rsqrt", .summary = "rsqrt(x); 1 / sqrt(x)", MAP_OF_X(DTYPES_INEXACT)},
    {.name = "Square", .summary = "x * x", MAP_OF_X(DTYPES_NUMBER)},
    {.name = "Tanh", .summary = "tanh(x)", MAP_OF_X(DTYPES_INEXACT)},
    {.name = "Erf", .summary = "erf(x)", MAP_OF_X(DTYPES_FLOAT)},
    {.name = "Sin", .summary = "sin(x)", MAP_OF_X(DTYPES_INEXACT)},
    {.name = "Cos", .summary = "cos(x)", MAP_OF_X(DTYPES_INEXACT)},
    {.name = "Floor", .summary = "floor(x)", MAP_OF_X(DTYPES_REAL)},
    {.name = "Cast",
     .summary = "x; converted to dst_type",
     MAP_OF_X(DTYPES_ALL),
     .attrs = cast_attrs,
     .attrs_size = sizeof(CastAttrs),
     .details = &(const MapDetails){.retype = retype_cast, .factor = cast_factor}},
    {.name = "Muls",
     .summary = "value * x; integers are multiplied in float32, then truncated",
     MAP_OF_X(DTYPES_NUMBER),
     .attrs = muls_attrs,
     .attrs_size = sizeof(MulsAttrs),
     .details = &(const MapDetails){.retype = retype_muls, .factor = muls_factor}},
};
REGISTER_OPERATORS(operators);
