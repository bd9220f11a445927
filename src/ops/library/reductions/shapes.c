/* Which axes a reduction takes, and the shapes and dtypes that follow. */
#include "ops/library/reductions/family.h"

/* As in NumPy and PyTorch, rank 0 accepts the axes 0 and -1, which reduce nothing. */
static bool add_axis(const InferContext *context, Dim given, const char *what, Place place, AxisSet *axes,
                     GError **error) {
    int rank = infer_input(context, 0)->shape.rank, axis;
    if (rank == 0 && (dim_is(given, 0) || dim_is(given, -1)))
        return true;
    if (!infer_axis(context, given, rank, what, place, &axis, error))
        return false;
    *axes |= 1U << axis;
    return true;
}

static bool listed_axes(const InferContext *context, const Operand *list, AxisSet *axes, GError **error) {
    for (int i = 0; i < list->values->count; i++) {
        const char *what = list->shape.rank == 0 ? list->name : arena_printf(context->arena, "%s[%d]", list->name, i);
        AxisSet axis = 0;
        if (!add_axis(context, list->values->items[i], what, list->place, &axis, error))
            return false;
        if (*axes & axis)
            return invalid_at(error, list->place, "%s %s names axis %d twice; give each axis once", list->name,
                              dims_text(context->arena, list->values->items, list->values->count),
                              g_bit_nth_lsf(axis, -1));
        *axes |= axis;
    }
    return true;
}

static bool read_axes(const InferContext *context, AxisSet *axes, GError **error) {
    const ReductionAttrs *attrs = context->attrs;
    const Operand *list = infer_input(context, 1);
    bool is_empty = (list ? list->values->count : attrs->dim.count) == 0;
    bool takes_all = is_empty && !attrs->noop_with_empty_axes && !reduction_def(context->problem)->empty_axes_keep;
    *axes = takes_all ? (1U << infer_input(context, 0)->shape.rank) - 1 : 0;
    if (list)
        return listed_axes(context, list, axes, error);
    for (int i = 0; i < attrs->dim.count; i++)
        if (!add_axis(context, dim_constant(attrs->dim.items[i]), arena_printf(context->arena, "dim[%d]", i),
                      problem_attr_place(context->problem, &attrs->dim), axes, error))
            return false;
    return true;
}

AxisSet reduction_known_axes(const Problem *problem) {
    Problem copy = *problem;
    AxisSet axes;
    read_axes(&(InferContext){&copy, copy.attrs, &copy.dims, copy.arena}, &axes, NULL);
    return axes;
}

bool reduction_infer(InferContext *context, GError **error) {
    const ReductionAttrs *attrs = context->attrs;
    const Operand *x = infer_input(context, 0);
    AxisSet axes;
    if (!read_axes(context, &axes, error))
        return false;
    Shape shape = {0};
    for (int axis = 0; axis < x->shape.rank; axis++) {
        bool reduced = axes >> axis & 1U;
        if (reduced && reduction_def(context->problem)->needs_terms &&
            !infer_require(context, x->shape.dims[axis], IS_ABOVE, dim_constant(0)))
            return invalid_at(error, x->place,
                              "axis %d of x %s is empty, and %s has no result over nothing; give it an element or "
                              "reduce another axis",
                              axis, shape_text(context->arena, &x->shape), context->problem->op->name);
        if (!reduced || attrs->keep_dims)
            shape.dims[shape.rank++] = reduced ? dim_constant(1) : x->shape.dims[axis];
    }
    for (int i = 0; i < context->problem->output_count; i++)
        *infer_output(context, i) = shape;
    return true;
}

static DType compute_dtype(DType x, DType y) {
    if (!dtype_in(x, DTYPES_INEXACT) && !dtype_in(y, DTYPES_INEXACT))
        return dtype_size(y) <= dtype_size(x) ? x : dtype_in(x, DTYPES_UNSIGNED) ? DTYPE_UINT64 : DTYPE_INT64;
    if (dtype_in(x, DTYPES_INEXACT) && dtype_traits(y)->component != DTYPE_FLOAT64)
        return dtype_traits(x)->arithmetic;
    return dtype_in(x, DTYPES_COMPLEX) ? DTYPE_COMPLEX128 : DTYPE_FLOAT64;
}

bool reduction_resolve_dtypes(Problem *problem, GError **error) {
    DType x = problem->inputs[0].dtype;
    const Operand *y = &problem->outputs[0];
    if (dtype_in(x, DTYPES_FLOAT) && y->requested && !dtype_in(y->requested, DTYPES_INEXACT))
        return fail_at(error, STATUS_UNSUPPORTED, y->place, "%s of %s cannot write %s as %s; ask for a float dtype",
                       problem->op->name, dtype_name(x), y->name, dtype_name(y->requested));
    problem->compute = compute_dtype(x, y->requested ? y->requested : y->kernel_dtype);
    return true;
}
