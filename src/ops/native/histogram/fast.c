/* The two solutions on the count engine: one counts bins, the other counts bit patterns and bins those. */
#include "kernels/kernels.h"
#include "ops/native/histogram/index.h"
#include "ops/native/histogram/range.h"
#include "ops/native/histogram/writer.h"

#include <string.h>

enum {
    MAX_PATTERN_BINS = 1 << 19,
    FEW_BINS = 256,     /* 16-bit integers are indexed into this many in single precision, and the tables stay in L1 */
    CACHED_BINS = 4096, /* and so do these, which AVX-512 finds quickly for 16-bit floats */

    /* Below these, clearing and binning the patterns costs more than it saves. float16 is the slowest to index. */
    ELEMENTS_PER_PATTERN = 16,
    FLOAT16_ELEMENTS_PER_PATTERN = 9,
};

typedef struct {
    HistogramFindings findings;
    HistogramRequest request;
    const RangeKernels *range;
    const IndexKernels *index;
    const PatternKernels *patterns; /* NULL where bins are counted directly */
    const Counter *counter;
    CountWriter writer;
    size_t totals_at;
} State;

typedef struct {
    const IndexKernels *kernels;
    const IndexRule *rule;
    bool bytes;      /* whether a pattern has 8 bits, or 16 */
    int64_t *totals; /* per bin; totals[-1] takes the patterns that are not counted */
} PatternBinner;

static int64_t pattern_count(const Plan *plan) {
    return (int64_t)1 << (8 * dtype_size(plan->inputs[0].dtype));
}

/* A CountSink for the counts of patterns. */
static bool bin_patterns(void *context, int64_t first, const int64_t *counts, int64_t size) {
    const PatternBinner *binner = context;
    uint8_t bytes[COUNT_SINK_BINS];
    uint16_t halves[COUNT_SINK_BINS];
    int32_t bins[COUNT_SINK_BINS];
    for (int i = 0; i < COUNT_SINK_BINS; i++) {
        halves[i] = (uint16_t)(first + i);
        bytes[i] = (uint8_t)halves[i];
    }
    binner->kernels->index(binner->rule, binner->bytes ? (const void *)bytes : halves, size, bins);
    /* Neighbouring patterns mostly share a bin, so their sum waits in a register. */
    for (int64_t i = 0; i < size;) {
        int64_t bin = bins[i], sum = 0;
        for (; i < size && bins[i] == bin; i++)
            sum += counts[i];
        binner->totals[bin] += sum;
    }
    return true;
}

static bool count_by_pattern(const Plan *plan, const IndexRule *rule) {
    State *state = plan->state;
    int64_t *totals = plan_workspace(plan, state->totals_at), bins = state->request.bins;
    memset(totals, 0, (size_t)(bins + 1) * sizeof *totals);
    PatternBinner binner = {state->index, rule, dtype_size(plan->inputs[0].dtype) == 1, totals + 1};
    return counter_run(state->counter, state->patterns->count, NULL, bin_patterns, &binner) &&
           write_counts(&state->writer, 0, binner.totals, bins);
}

static bool execute(const Plan *plan, GError **error) {
    State *state = plan->state;
    const Tensor *x = &plan->inputs[0];
    int64_t count = tensor_count(x), bins = state->request.bins;
    histogram_begin(plan);
    state->writer.error = error;

    Range range = state->request.bounds;
    if (state->request.automatic && count > 0)
        range = data_range(state->range, x, plan->threads);
    if (!histogram_accept_range(plan, range, error))
        return false;
    if (count == 0 || range.lo == range.hi)
        return write_single_count(&state->writer, (BinCount){bins / 2, count});

    IndexRule rule = index_rule(x->dtype, binning_choose(x->dtype, range, bins));
    if (state->patterns)
        return count_by_pattern(plan, &rule);
    return counter_run(state->counter, state->index->count[rule.binning.arithmetic], &rule, write_counts,
                       &state->writer);
}

static State *state_new(Plan *plan, int64_t slots) {
    State *state = plan->state = ARENA_NEW(plan->arena, State, 1);
    const Tensor *x = &plan->inputs[0];
    state->request = histogram_request(plan->problem);
    state->range = FIND_KERNELS(RangeKernels, x->dtype, plan->isa);
    state->index = FIND_KERNELS(IndexKernels, x->dtype, plan->isa);
    state->counter = counter_new(plan, x, slots);
    state->writer = count_writer(plan);
    return state;
}

static const char *indexed_declines(const Plan *plan) {
    return plan->outputs[0].shape[0] > COUNT_MAX_BINS ? "needs at most 2^30 bins" : NULL;
}

static bool indexed_prepare(Plan *plan, GError **error) {
    (void)error;
    state_new(plan, plan->outputs[0].shape[0]);
    return true;
}

static const char *patterns_declines(const Plan *plan) {
    return plan->outputs[0].shape[0] > MAX_PATTERN_BINS ? "needs at most 2^19 bins" : NULL;
}

static bool patterns_worthwhile(const Plan *plan) {
    const Tensor *x = &plan->inputs[0];
    if (dtype_in(x->dtype, DTYPES(INT16) | DTYPES(UINT16)) && plan->outputs[0].shape[0] <= FEW_BINS)
        return false;
    if (dtype_in(x->dtype, DTYPES_HALF) && plan->isa >= ISA_AVX512 && plan->outputs[0].shape[0] <= CACHED_BINS)
        return false;
    int64_t elements = x->dtype == DTYPE_FLOAT16 ? FLOAT16_ELEMENTS_PER_PATTERN : ELEMENTS_PER_PATTERN;
    /* Clearing and merging the table of a bin takes `indexed` as long as two elements do. */
    return tensor_count(x) + 2 * plan->outputs[0].shape[0] >= elements * pattern_count(plan);
}

static bool patterns_prepare(Plan *plan, GError **error) {
    (void)error;
    State *state = state_new(plan, pattern_count(plan));
    DType bits = dtype_size(plan->inputs[0].dtype) == 1 ? DTYPE_UINT8 : DTYPE_UINT16;
    state->patterns = FIND_KERNELS(PatternKernels, bits, plan->isa);
    state->totals_at = plan_reserve(plan, (size_t)(state->request.bins + 1) * sizeof(int64_t));
    return true;
}

const Solution histogram_indexed = {
    .name = "indexed",
    .summary = "SIMD bin indices, counted into each thread's own sub-histograms",
    .declines = indexed_declines,
    .prepare = indexed_prepare,
    .execute = execute,
};

const Solution histogram_patterns = {
    .name = "patterns",
    .summary = "counts the bit patterns of 8- and 16-bit data, then bins each pattern once",
    .dtypes = DTYPES(INT8) | DTYPES(UINT8) | DTYPES(INT16) | DTYPES(UINT16) | DTYPES_HALF,
    .declines = patterns_declines,
    .worthwhile = patterns_worthwhile,
    .prepare = patterns_prepare,
    .execute = execute,
};
