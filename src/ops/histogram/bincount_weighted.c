/* Bincount with weights. The data is cut into spans by its shape alone, each span is summed into a table of its own,
 * and the tables are added in order, so threads change no bit. */
#include "ops/engines/convert.h"
#include "ops/histogram/bincount.h"
#include "platform/parallel.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
    BLOCK = 512, /* elements widened at a time */
    SMALLEST_SPAN = 1 << 15,
    MOST_SPANS = 16,
    TABLE_BUDGET = 16 << 20, /* for the tables after the first */
    MOST_LANES = 2,
    SUM_BYTES = sizeof(double),
};

/* Adds terms[i] to sums[slots[i]]. `errors` runs parallel to `sums`, for the one loop that keeps them. */
typedef void Accumulate(void *sums, double *errors, const uint64_t *slots, const void *terms, int64_t count);

static void add_integers(void *sums, G_GNUC_UNUSED double *errors, const uint64_t *slots, const void *terms,
                         int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((uint64_t *)sums)[slots[i]] += ((const uint64_t *)terms)[i];
}

static void add_widened(void *sums, G_GNUC_UNUSED double *errors, const uint64_t *slots, const void *terms,
                        int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((double *)sums)[slots[i]] += ((const double *)terms)[i];
}

/* float64 has nothing wider that is fast, so what each addition rounds away is kept beside it (Knuth's two-sum). */
static void add_compensated(void *sums, double *errors, const uint64_t *slots, const void *terms, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double *sum = (double *)sums + slots[i], term = ((const double *)terms)[i];
        double total = *sum + term, taken = total - *sum;
        errors[slots[i]] += (*sum - (total - taken)) + (term - taken);
        *sum = total;
    }
}

/* A table has `length` sums: a lane or two for each bin, and for a last one that takes the skipped values. The errors
 * follow, if they are kept. */
typedef struct {
    const Plan *plan;
    const Conversion *widen_values, *widen_weights, *narrow;
    Accumulate *accumulate;
    int64_t size, lanes, length, spans, span;
    size_t table_bytes, tables_offset;
    atomic_bool *sign_seen;
} Weighted;

static char *table_of(const Weighted *state, int64_t span) {
    return plan_workspace(state->plan, state->tables_offset + (size_t)span * state->table_bytes);
}

static double *errors_of(const Weighted *state, int64_t span) {
    return (double *)table_of(state, span) + state->length;
}

/* Turns values into a slot for each lane, in place. Returns whether any had its top bit set. */
static bool find_slots(const Weighted *state, uint64_t *slots, int64_t count) {
    uint64_t bits = 0, size = (uint64_t)state->size;
    for (int64_t i = 0; i < count; i++) {
        bits |= slots[i];
        slots[i] = MIN(slots[i], size);
    }
    for (int64_t i = MOST_LANES * count - 1; state->lanes > 1 && i >= 0; i--)
        slots[i] = MOST_LANES * slots[i / MOST_LANES] + (uint64_t)i % MOST_LANES;
    return bits >> 63;
}

static void sum_span(const void *context, int64_t span, G_GNUC_UNUSED int worker) {
    const Weighted *state = context;
    const Tensor *array = &state->plan->inputs[BINCOUNT_ARRAY], *weights = &state->plan->inputs[BINCOUNT_WEIGHTS];
    int64_t end = MIN(tensor_count(array), (span + 1) * state->span);
    memset(table_of(state, span), 0, state->table_bytes);
    for (int64_t at = span * state->span; at < end; at += BLOCK) {
        _Alignas(WORKSPACE_ALIGNMENT) uint64_t slots[MOST_LANES * BLOCK];
        _Alignas(WORKSPACE_ALIGNMENT) char terms[MOST_LANES * BLOCK * SUM_BYTES];
        int64_t count = MIN(BLOCK, end - at);
        convert(state->widen_values, slots, (const char *)array->data + at * dtype_size(array->dtype), count);
        convert(state->widen_weights, terms, (const char *)weights->data + at * dtype_size(weights->dtype), count);
        if (find_slots(state, slots, count))
            atomic_store(state->sign_seen, true);
        state->accumulate(table_of(state, span), errors_of(state, span), slots, terms, count * state->lanes);
    }
}

/* Adds a block of every later table to the first, and then the errors to their sums. */
static void merge_block(const void *context, int64_t block, G_GNUC_UNUSED int worker) {
    const Weighted *state = context;
    int64_t first = block * BLOCK, count = MIN(BLOCK, state->size * state->lanes - first);
    uint64_t slots[BLOCK];
    for (int64_t i = 0; i < count; i++)
        slots[i] = (uint64_t)(first + i);
    for (int64_t span = 1; span < state->spans; span++)
        state->accumulate(table_of(state, 0), errors_of(state, 0), slots, table_of(state, span) + first * SUM_BYTES,
                          count);
    for (int64_t i = first; state->accumulate == add_compensated && i < first + count; i++) {
        double lost = 0;
        for (int64_t span = 0; span < state->spans; span++)
            lost += errors_of(state, span)[i];
        ((double *)table_of(state, 0))[i] += isfinite(lost) ? lost : 0;
    }
}

static bool prepare(Plan *plan, G_GNUC_UNUSED GError **error) {
    const Tensor *array = &plan->inputs[BINCOUNT_ARRAY];
    DType dtype = plan->outputs[0].dtype;
    bool whole = dtype_in(dtype, DTYPES_INTEGER), compensated = dtype_traits(dtype)->component == DTYPE_FLOAT64;
    DType wide = whole ? DTYPE_UINT64 : dtype_in(dtype, DTYPES_COMPLEX) ? DTYPE_COMPLEX128 : DTYPE_FLOAT64;
    Weighted *state = plan->state = ARENA_NEW(plan->arena, Weighted, 1);
    *state = (Weighted){.plan = plan,
                        .widen_values = conversion_new(plan->arena, array->dtype, DTYPE_UINT64, plan->isa),
                        .widen_weights = conversion_new(plan->arena, dtype, wide, plan->isa),
                        .narrow = conversion_new(plan->arena, wide, dtype, plan->isa),
                        .accumulate = whole         ? add_integers
                                      : compensated ? add_compensated
                                                    : add_widened,
                        .size = plan->outputs[0].shape[0],
                        .lanes = dtype_size(wide) / SUM_BYTES,
                        .sign_seen = ARENA_NEW(plan->arena, atomic_bool, 1)};
    size_t sums_bytes = size_multiply((size_t)state->size + 1, (size_t)dtype_size(wide));
    state->length = (int64_t)(sums_bytes / SUM_BYTES);
    /* The gap keeps threads off each other's cache lines. */
    state->table_bytes = size_add(size_multiply(sums_bytes, 1 + compensated), (size_t)2 * WORKSPACE_ALIGNMENT);

    /* Every table must be zeroed and merged, so each needs enough elements to repay that. */
    int64_t count = tensor_count(array), repaid = count / MAX(SMALLEST_SPAN, state->length);
    state->spans = CLAMP(MIN(repaid, 1 + (int64_t)(TABLE_BUDGET / state->table_bytes)), 1, MOST_SPANS);
    state->span = divide_up(count, state->spans);
    state->tables_offset = plan_reserve(plan, size_multiply(state->table_bytes, (size_t)state->spans));
    return true;
}

static bool execute(const Plan *plan, GError **error) {
    const Weighted *state = plan->state;
    atomic_store(state->sign_seen, false);
    parallel_for(plan->threads, state->spans, sum_span, state);
    if (atomic_load(state->sign_seen) && dtype_in(plan->inputs[BINCOUNT_ARRAY].dtype, DTYPES_SIGNED))
        return bincount_check_signs(plan, error);
    int threads = state->length * state->spans > SMALLEST_SPAN ? plan->threads : 1;
    parallel_for(threads, divide_up(state->size * state->lanes, BLOCK), merge_block, state);
    if (state->size > 0)
        convert(state->narrow, plan->outputs[0].data, table_of(state, 0), state->size);
    return true;
}

static const char *declines(const Plan *plan) {
    return bincount_has_weights(plan->problem) ? NULL : "it needs weights";
}

const Solution bincount_weighted = {.name = "weighted",
                                    .summary = "Sums fixed spans of the data in 64 bits, and adds them in order",
                                    .declines = declines,
                                    .prepare = prepare,
                                    .execute = execute};
