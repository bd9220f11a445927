/* The verdicts on a range and on a count, which are the same for every solution. */
#include "ops/native/histogram/histogram.h"

#include <inttypes.h>
#include <math.h>

int64_t histogram_exact_limit(DType dtype) {
    int digits = dtype_traits(dtype)->digits;
    return digits >= 63 ? INT64_MAX : ((int64_t)1 << digits) - dtype_in(dtype, DTYPES_INTEGER);
}

bool histogram_may_exceed(const Problem *problem, DType dtype) {
    const Shape *x = &problem->inputs[0].shape;
    int64_t extents[MAX_RANK], limit = histogram_exact_limit(dtype);
    if (!shape_to_extents(x, extents) || !extents_fit(x->rank, extents))
        return limit < INT64_MAX;
    Tensor tensor = tensor_row_major(dtype, x->rank, extents);
    return tensor_count(&tensor) > limit;
}

const char *histogram_bound_text(Arena *arena, long double bound) {
    if (bound == truncl(bound) && fabsl(bound) <= 0x1p64L)
        return arena_printf(arena, "%.0Lf", bound);
    return dtype_value_text(arena, DTYPE_FLOAT64, bound);
}

void histogram_begin(const Plan *plan) {
    *(HistogramFindings *)plan->state = (HistogramFindings){0};
    plan->outputs[0].dtype = plan->problem->outputs[0].dtype;
}

bool histogram_accept_range(const Plan *plan, Range range, GError **error) {
    ((HistogramFindings *)plan->state)->range = range;
    if (isfinite(range.lo) && isfinite(range.hi))
        return true;
    return fail_at(error, STATUS_FAILED, plan->problem->inputs[0].place,
                   "the range of x is not finite, since it holds %s; give min < max to count the values between them",
                   isnan(range.lo) || isnan(range.hi) ? "NaN" : "an infinity");
}

static bool is_exact(DType dtype, int64_t count) {
    return creall(dtype_round(dtype, (long double)count)) == (long double)count;
}

bool histogram_accept_count(const Plan *plan, BinCount found, GError **error) {
    HistogramFindings *findings = plan->state;
    const Operand *y = &plan->problem->outputs[0];
    if (!findings->beyond_kernel.count && !is_exact(y->kernel_dtype, found.count))
        findings->beyond_kernel = found;
    if (!y->requested)
        return true;
    if ((long double)found.count > dtype_traits(y->requested)->highest)
        return fail_at(error, STATUS_FAILED, y->place,
                       "bin %" PRId64 " counts %" PRId64 ", which overflows %s; ask for a wider y, such as int64",
                       found.bin, found.count, dtype_name(y->requested));
    if (!findings->rounded.count && !is_exact(y->requested, found.count))
        findings->rounded = found;
    return true;
}

bool histogram_must_widen(const Plan *plan) {
    const HistogramFindings *findings = plan->state;
    return findings->beyond_kernel.count && plan->problem->outputs[0].widest;
}
