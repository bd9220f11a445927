/* Shape: the dimensions of x as a tensor. */
#include "ops/op.h"
#include "ops/solutions.h"

#include <inttypes.h>

enum { SIZE_DTYPES = DTYPES(INT32) | DTYPES(INT64) };

typedef struct {
    DType dtype;
} ShapeAttrs;

static bool shape_infer(InferContext *context, GError **error) {
    const ShapeAttrs *attrs = context->attrs;
    const Operand *x = infer_input(context, 0);
    for (int axis = 0; axis < x->shape.rank && attrs->dtype == DTYPE_INT32; axis++)
        if (!infer_require(context, x->shape.dims[axis], IS_AT_MOST, dim_constant(INT32_MAX)))
            return invalid_at(error, x->place,
                              "axis %d of x %s is too long for int32; set the attribute dtype to int64", axis,
                              shape_text(context->arena, &x->shape));
    *infer_output(context, 0) = (Shape){.rank = 1, .dims = {dim_constant(x->shape.rank)}};
    return true;
}

static bool shape_resolve_dtypes(Problem *problem, GError **error) {
    const ShapeAttrs *attrs = problem->attrs;
    if (!dtype_in(attrs->dtype, SIZE_DTYPES))
        return fail_at(error, STATUS_UNSUPPORTED, problem_attr_place(problem, &attrs->dtype),
                       "Shape cannot write %s; use int32 or int64", dtype_name(attrs->dtype));
    problem->compute = problem->outputs[0].kernel_dtype = attrs->dtype;
    return true;
}

static bool build_shape(Problem *problem, GError **error) {
    const Shape *x = &problem->inputs[0].shape;
    Operand *y = problem->outputs;
    int64_t *extents = ARENA_NEW(problem->arena, int64_t, MAX_RANK);
    shape_to_extents(x, extents);
    for (int axis = 0; axis < x->rank; axis++)
        if (extents[axis] > dtype_traits(y->dtype)->highest)
            return fail(error, STATUS_FAILED, "axis %d of x is %" PRId64 ", which overflows %s; ask for y as int64",
                        axis, extents[axis], dtype_name(y->dtype));
    y->node = graph_literal(problem_graph(problem), DTYPE_INT64, y->shape.rank, y->shape.dims, extents);
    return true;
}

static const AttrDef shape_attrs[] = {
    {.name = "dtype",
     .kind = ATTR_DTYPE,
     .offset = offsetof(ShapeAttrs, dtype),
     .fallback = "int32",
     .summary = "of y: int32 or int64"},
    {0},
};

static const OpDef operators[] = {{
    .name = "Shape",
    .summary = "the dimensions of x",
    .inputs = {{.name = "x", .dtypes = DTYPES_STORED}},
    .outputs = {{.name = "y", .dtypes = SIZE_DTYPES}},
    .attrs = shape_attrs,
    .attrs_size = sizeof(ShapeAttrs),
    .infer = shape_infer,
    .resolve_dtypes = shape_resolve_dtypes,
    .build = build_shape,
    .solutions = {&copy_solution.base, GRAPH_REFERENCES},
}};
REGISTER_OPERATORS(operators);
