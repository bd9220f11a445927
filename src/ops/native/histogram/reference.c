/* One element at a time, straight from the formula. */
#include "ops/native/histogram/histogram.h"

#include <math.h>

static long double element(const Tensor *x, int64_t index) {
    return creall(dtype_load(x->dtype, x->data, index));
}

static Range own_range(const Tensor *x, int64_t count) {
    Range range = {INFINITY, -INFINITY};
    for (int64_t i = 0; i < count; i++) {
        long double value = element(x, i);
        if (isnan(value))
            return (Range){value, value};
        range = (Range){fminl(range.lo, value), fmaxl(range.hi, value)};
    }
    return range;
}

/* -1 for a value that is not counted. */
static int64_t bin_of(const Binning *binning, long double value) {
    long double lo = binning->range.lo, hi = binning->range.hi;
    int64_t bins = binning->bins, bin;
    if (binning->arithmetic == BIN_DOUBLE)
        value = (double)value;
    if (!(value >= lo && value <= hi))
        return -1;
    if (binning->arithmetic == BIN_SINGLE)
        bin = (int64_t)(((float)value - (float)lo) * (float)bins / ((float)hi - (float)lo));
    else if (binning->arithmetic == BIN_DOUBLE)
        bin = (int64_t)(((double)value - (double)lo) * (double)bins / ((double)hi - (double)lo));
    else if (binning->arithmetic == BIN_EXTENDED)
        bin = (int64_t)((value - lo) * (long double)bins / (hi - lo));
    else
        bin = (int64_t)(((Int128)value - (Int128)lo) * bins / ((Int128)hi - (Int128)lo));
    return MIN(bin, bins - 1);
}

static bool count_all(const Plan *plan, const HistogramRequest *request, int64_t *counts, GError **error) {
    const Tensor *x = &plan->inputs[0];
    int64_t count = tensor_count(x);
    if (count == 0)
        return true;
    Range range = request->automatic ? own_range(x, count) : request->bounds;
    if (!histogram_accept_range(plan, range, error))
        return false;
    if (range.lo == range.hi) {
        counts[request->bins / 2] = count;
        return true;
    }
    Binning binning = binning_choose(x->dtype, range, request->bins);
    for (int64_t i = 0; i < count; i++) {
        int64_t bin = bin_of(&binning, element(x, i));
        if (bin >= 0)
            counts[bin]++;
    }
    return true;
}

static bool prepare(Plan *plan, GError **error) {
    (void)error;
    plan->state = ARENA_NEW(plan->arena, HistogramFindings, 1);
    plan_reserve(plan, size_multiply((size_t)plan->outputs[0].shape[0], sizeof(int64_t)));
    return true;
}

static bool execute(const Plan *plan, GError **error) {
    HistogramRequest request = histogram_request(plan->problem);
    Tensor *y = &plan->outputs[0];
    int64_t *counts = plan->workspace;
    histogram_begin(plan);
    for (int64_t bin = 0; bin < request.bins; bin++)
        counts[bin] = 0;
    if (!count_all(plan, &request, counts, error))
        return false;
    for (int64_t bin = 0; bin < request.bins; bin++)
        if (!histogram_accept_count(plan, (BinCount){bin, counts[bin]}, error))
            return false;
    if (histogram_must_widen(plan))
        y->dtype = DTYPE_INT64;
    for (int64_t bin = 0; bin < request.bins; bin++)
        dtype_store(y->dtype, y->data, bin, (long double)counts[bin]);
    return true;
}

const Solution histogram_reference = {
    .name = "reference",
    .summary = "one element at a time, straight from the formula",
    .prepare = prepare,
    .execute = execute,
};
