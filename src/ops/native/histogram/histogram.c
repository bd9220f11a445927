/* Histogram and HistogramV2: counts over equal bins. The second takes its bounds as tensors. */
#include "ops/native/histogram/histogram.h"

#include <inttypes.h>
#include <math.h>

enum { SLOT_X, SLOT_MIN, SLOT_MAX };

typedef struct {
    int64_t bins;
    long double min, max; /* Histogram only */
    DType y_dtype;        /* HistogramV2 only */
} HistogramAttrs;

HistogramRequest histogram_request(const Problem *problem) {
    const HistogramAttrs *attrs = problem->attrs;
    Range bounds = {attrs->min, attrs->max};
    if (problem->input_count > SLOT_MAX)
        bounds = (Range){creall(problem->inputs[SLOT_MIN].scalar), creall(problem->inputs[SLOT_MAX].scalar)};
    return (HistogramRequest){.bins = attrs->bins, .bounds = bounds, .automatic = bounds.lo >= bounds.hi};
}

static bool check_bound(const char *name, long double value, Place place, GError **error) {
    return isfinite(value) ||
           invalid_at(error, place, "%s is %Lg; give finite bounds, or equal ones for the data's own range", name,
                      value);
}

static bool infer_bins(InferContext *context, GError **error) {
    const HistogramAttrs *attrs = context->attrs;
    if (attrs->bins < 1)
        return invalid_at(error, problem_attr_place(context->problem, &attrs->bins),
                          "bins is %" PRId64 "; it must be at least 1", attrs->bins);
    *infer_output(context, 0) = shape_from_extents(1, &attrs->bins);
    return true;
}

static bool infer_histogram(InferContext *context, GError **error) {
    const HistogramAttrs *attrs = context->attrs;
    Place min_place = problem_attr_place(context->problem, &attrs->min);
    Place max_place = problem_attr_place(context->problem, &attrs->max);
    if (!check_bound("min", attrs->min, min_place, error) || !check_bound("max", attrs->max, max_place, error))
        return false;
    if (attrs->min > attrs->max)
        return invalid_at(error, problem_attr_given(context->problem, &attrs->min) ? min_place : max_place,
                          "min (%s) is above max (%s); give min < max, or equal bounds for the data's own range",
                          histogram_bound_text(context->arena, attrs->min),
                          histogram_bound_text(context->arena, attrs->max));
    return infer_bins(context, error);
}

static bool infer_histogram_v2(InferContext *context, GError **error) {
    const HistogramAttrs *attrs = context->attrs;
    for (int slot = SLOT_MIN; slot <= SLOT_MAX; slot++) {
        const Operand *bound = infer_required_input(context, slot);
        if (!check_bound(bound->name, creall(bound->scalar), bound->place, error))
            return false;
    }
    if (!dtype_in(attrs->y_dtype, DTYPES(NONE) | DTYPES(INT32) | DTYPES(FLOAT32)))
        return invalid_at(error, problem_attr_place(context->problem, &attrs->y_dtype),
                          "y_dtype is %s; it must be int32 or float32", dtype_name(attrs->y_dtype));
    return infer_bins(context, error);
}

static DType kernel_dtype(const Problem *problem) {
    DType x = problem->inputs[SLOT_X].dtype;
    if (problem->route.core != CORE_AICORE)
        return x == DTYPE_FLOAT16 ? DTYPE_FLOAT32 : x;
    bool asks_for_float = dtype_in(problem->outputs[0].requested, DTYPES(FLOAT16) | DTYPES(FLOAT32));
    return problem->profile->register_based && asks_for_float ? DTYPE_FLOAT32 : DTYPE_INT32;
}

static bool resolve_dtypes(Problem *problem, GError **error) {
    const HistogramAttrs *attrs = problem->attrs;
    Operand *y = &problem->outputs[0];
    if (attrs->y_dtype && y->requested && attrs->y_dtype != y->requested)
        return invalid_at(error, problem_attr_place(problem, &attrs->y_dtype),
                          "y_dtype is %s, but output y asks for %s; give one of the two", dtype_name(attrs->y_dtype),
                          dtype_name(y->requested));
    if (attrs->y_dtype)
        y->requested = attrs->y_dtype;
    y->kernel_dtype = kernel_dtype(problem);
    if (!y->requested && histogram_may_exceed(problem, y->kernel_dtype))
        y->widest = DTYPE_INT64;
    return true;
}

static const AttrDef histogram_attrs[] = {
    {.name = "bins",
     .kind = ATTR_INTEGER,
     .offset = offsetof(HistogramAttrs, bins),
     .fallback = "100",
     .summary = "how many equal bins"},
    {.name = "min",
     .kind = ATTR_REAL,
     .offset = offsetof(HistogramAttrs, min),
     .fallback = "0",
     .summary = "the lowest value counted"},
    {.name = "max",
     .kind = ATTR_REAL,
     .offset = offsetof(HistogramAttrs, max),
     .fallback = "0",
     .summary = "the highest value counted; equal to min, it selects the data's own range"},
    {0},
};

static const AttrDef histogram_v2_attrs[] = {
    {.name = "bins",
     .kind = ATTR_INTEGER,
     .offset = offsetof(HistogramAttrs, bins),
     .fallback = "100",
     .summary = "how many equal bins"},
    {.name = "y_dtype",
     .kind = ATTR_DTYPE,
     .offset = offsetof(HistogramAttrs, y_dtype),
     .summary = "the dtype of y: int32 or float32"},
    {0},
};

static const OpDef operators[] = {
    {
        .name = "Histogram",
        .summary = "Counts of values in equal bins",
        .inputs = {{.name = "x", .dtypes = DTYPES_REAL}},
        .outputs = {{.name = "y", .dtypes = DTYPES_REAL}},
        .attrs = histogram_attrs,
        .attrs_size = sizeof(HistogramAttrs),
        .infer = infer_histogram,
        .resolve_dtypes = resolve_dtypes,
        .solutions = {&histogram_patterns, &histogram_indexed, &histogram_reference},
        .hazards = histogram_hazards,
        .exact = true,
    },
    {
        .name = "HistogramV2",
        .summary = "Histogram's AI Core kernel, with the bounds as tensors",
        .example = "min=0 max=4",
        .inputs = {{.name = "x", .dtypes = HISTOGRAM_AICORE_DTYPES},
                   {.name = "min", .dtypes = DTYPES_REAL, .role = ROLE_SCALAR},
                   {.name = "max", .dtypes = DTYPES_REAL, .role = ROLE_SCALAR}},
        .outputs = {{.name = "y", .dtypes = DTYPES_REAL}},
        .attrs = histogram_v2_attrs,
        .attrs_size = sizeof(HistogramAttrs),
        .infer = infer_histogram_v2,
        .resolve_dtypes = resolve_dtypes,
        .solutions = {&histogram_patterns, &histogram_indexed, &histogram_reference},
        .hazards = histogram_hazards,
        .exact = true,
    },
};
REGISTER_OPERATORS(operators);
