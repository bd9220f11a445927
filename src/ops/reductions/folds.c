/* The reductions that take one pass: sum, mean, product, extremes, truth and the place of the maximum. */
#include "ops/old/text.h"
#include "ops/reductions/family.h"

enum { DTYPES_INDEX = DTYPES(INT32) | DTYPES(INT64) };

static void write_fold(Passes *passes) {
    const Problem *problem = passes->plan->problem;
    Primitive combine = reduction_def(problem)->combine;
    if (problem->compute == DTYPE_BOOL && combine == PRIMITIVE_MUL)
        combine = PRIMITIVE_MIN;
    passes_reduce(passes, passes_formula(passes, problem->compute), combine, passes_epilogue(passes, problem->compute),
                  0);
}

typedef struct {
    int64_t count;
    int quotients, remainders; /* input numbers */
} MeanParts;

static const Term *mean_part(Formula *formula, const char *name, const void *context) {
    const MeanParts *parts = context;
    return name[0] == 'n' ? formula_constant(formula, parts->count)
                          : formula_input(formula, name[0] == 'q' ? parts->quotients : parts->remainders);
}

/* 64-bit integers have no wider sum, so each is split as q*n + r, and the two parts are summed apart. */
static void write_wide_integer_mean(Passes *passes, DType compute) {
    Formula *quotient = passes_formula(passes, compute), *remainder = passes_formula(passes, compute);
    passes_then(quotient, PRIMITIVE_DIV, formula_constant(quotient, passes->count));
    passes_then(remainder, PRIMITIVE_MOD, formula_constant(remainder, passes->count));
    MeanParts parts = {.count = passes->count};
    parts.quotients =
        passes_reduce(passes, quotient, PRIMITIVE_ADD, passes_epilogue(passes, compute), REDUCE_TEMPORARY);
    parts.remainders =
        passes_reduce(passes, remainder, PRIMITIVE_ADD, passes_epilogue(passes, compute), REDUCE_TEMPORARY);
    /* Where what is left over has the other sign, truncating the whole sum comes one nearer to zero. */
    Formula *mean = formula_new(passes->plan->arena, compute);
    mean->result =
        formula_parse(mean, "q + r / n - ((q + r / n > 0) & (mod(r, n) < 0)) + ((q + r / n < 0) & (mod(r, n) > 0))",
                      mean_part, &parts);
    passes_map(passes, mean, 0);
}

static void write_mean(Passes *passes) {
    DType compute = passes->plan->problem->compute;
    if (dtype_in(compute, DTYPES_INTEGER) && dtype_size(passes->plan->inputs[0].dtype) == sizeof(int64_t) &&
        passes->count > 1) {
        write_wide_integer_mean(passes, compute);
        return;
    }
    Formula *mean = passes_epilogue(passes, compute);
    passes_then(mean, PRIMITIVE_DIV, formula_constant(mean, passes->count));
    passes_reduce(passes, passes_formula(passes, compute), PRIMITIVE_ADD, mean, 0);
}

static void write_argmax(Passes *passes) {
    passes->loops.finds_index = true;
    passes_reduce(passes, passes_formula(passes, passes->plan->problem->compute), PRIMITIVE_MAX,
                  passes_epilogue(passes, DTYPE_INT64), 0);
}

static bool sum_dtypes(Problem *problem, GError **error) {
    if (problem->inputs[0].dtype != DTYPE_BOOL)
        return reduction_resolve_dtypes(problem, error);
    problem->compute = problem->outputs[0].kernel_dtype = DTYPE_INT64;
    problem->exact = true;
    return true;
}

/* A sum of narrow integers would wrap, though their mean fits. */
static bool mean_dtypes(Problem *problem, GError **error) {
    if (!reduction_resolve_dtypes(problem, error))
        return false;
    if (dtype_in(problem->compute, DTYPES_INTEGER))
        problem->compute = dtype_in(problem->compute, DTYPES_SIGNED) ? DTYPE_INT64 : DTYPE_UINT64;
    return true;
}

static bool truth_dtypes(Problem *problem, G_GNUC_UNUSED GError **error) {
    problem->compute = problem->outputs[0].kernel_dtype = DTYPE_BOOL;
    return true;
}

static bool require_index_fits(InferContext *context, DType index, GError **error) {
    const Operand *x = infer_input(context, 0);
    int axis = g_bit_nth_lsf(reduction_known_axes(context->problem), -1);
    if (axis >= 0 && index == DTYPE_INT32 &&
        !infer_require(context, x->shape.dims[axis], IS_AT_MOST, dim_constant(INT64_C(1) << 31)))
        return invalid_at(error, x->place, "axis %d of x %s is too long for an int32 index; use int64", axis,
                          shape_text(context->arena, &x->shape));
    return true;
}

static bool argmax_infer(InferContext *context, GError **error) {
    const ReductionAttrs *attrs = context->attrs;
    const Operand *dimension = infer_input(context, 1);
    if (dimension->values->count != 1)
        return invalid_at(error, dimension->place, "dimension has %d elements; give one axis",
                          dimension->values->count);
    return reduction_infer(context, error) && require_index_fits(context, attrs->dtype, error);
}

/* The dtype that a case asks for is known only after inference. */
static bool argmax_dtypes(Problem *problem, GError **error) {
    const ReductionAttrs *attrs = problem->attrs;
    if (!dtype_in(attrs->dtype, DTYPES_INDEX))
        return fail_at(error, STATUS_UNSUPPORTED, problem_attr_place(problem, &attrs->dtype),
                       "an index cannot be %s; use int32 or int64", dtype_name(attrs->dtype));
    problem->outputs[0].kernel_dtype = attrs->dtype;
    return require_index_fits(&(InferContext){problem, attrs, &problem->dims, problem->arena},
                              problem->outputs[0].requested, error);
}

static const AttrDef fold_attrs[] = {REDUCTION_KEEP_ATTR("keep_dims"), REDUCTION_NOOP_ATTR("true"), {0}};
static const AttrDef truth_attrs[] = {REDUCTION_KEEP_ATTR("keep_dims"), {0}};
static const AttrDef argmax_attrs[] = {
    {.name = "dtype",
     .kind = ATTR_DTYPE,
     .offset = offsetof(ReductionAttrs, dtype),
     .fallback = "int64",
     .summary = "of the index: int32 or int64"},
    {0},
};

/* clang-format off */
#define FOLD(x_dtypes, y_dtypes, attributes, resolve, ...) \
    REDUCTION_OPERANDS(x_dtypes, "axes", y_dtypes), REDUCTION_HOOKS, .infer = reduction_infer, .attrs = (attributes), \
    .resolve_dtypes = (resolve), .details = &(const ReductionDef){__VA_ARGS__}

static const OpDef operators[] = {
    {.name = "ReduceSum", .summary = "the sum of x over the axes; bool counts, as int64",
     FOLD(DTYPES_ALL, DTYPES_ALL, fold_attrs, sum_dtypes, .write = write_fold, .combine = PRIMITIVE_ADD)},
    {.name = "ReduceMean", .summary = "the mean of x over the axes; integers truncate",
     FOLD(DTYPES_NUMBER, DTYPES_NUMBER, fold_attrs, mean_dtypes, .write = write_mean)},
    {.name = "ReduceProd", .summary = "the product of x over the axes",
     FOLD(DTYPES_ALL, DTYPES_ALL, fold_attrs, reduction_resolve_dtypes, .write = write_fold, .combine = PRIMITIVE_MUL)},
    {.name = "ReduceMax", .summary = "the maximum of x over the axes; NaN if any is", .exact = true,
     FOLD(DTYPES_ORDERED, DTYPES_ORDERED, fold_attrs, reduction_resolve_dtypes, .write = write_fold,
          .combine = PRIMITIVE_MAX, .needs_terms = true)},
    {.name = "ReduceMin", .summary = "the minimum of x over the axes; NaN if any is", .exact = true,
     FOLD(DTYPES_ORDERED, DTYPES_ORDERED, fold_attrs, reduction_resolve_dtypes, .write = write_fold,
          .combine = PRIMITIVE_MIN, .needs_terms = true)},
    {.name = "ReduceAll", .summary = "whether every element over the axes is non-zero", .exact = true,
     FOLD(DTYPES_ALL, DTYPES_ORDERED, truth_attrs, truth_dtypes, .write = write_fold, .combine = PRIMITIVE_MIN,
          .empty_axes_keep = true)},
    {.name = "ReduceAny", .summary = "whether any element over the axes is non-zero", .exact = true,
     FOLD(DTYPES_ALL, DTYPES_ORDERED, truth_attrs, truth_dtypes, .write = write_fold, .combine = PRIMITIVE_MAX,
          .empty_axes_keep = true)},
    {.name = "ArgMaxV2", .summary = "the index of the first NaN or first maximum along one axis", .exact = true,
     REDUCTION_OPERANDS(DTYPES_ORDERED, "dimension", DTYPES_INDEX), REDUCTION_HOOKS, .infer = argmax_infer,
     .attrs = argmax_attrs, .resolve_dtypes = argmax_dtypes,
     .details = &(const ReductionDef){.write = write_argmax, .needs_terms = true}},
};
/* clang-format on */
REGISTER_OPERATORS(operators);
