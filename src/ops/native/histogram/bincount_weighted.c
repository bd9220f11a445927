/* Bincount with weights. The data is cut into spans by its shape alone, each span is summed into a table of its own,
 * and the tables are added in order, so threads change no bit. */
#include "kernels/convert.h"
#include "ops/native/histogram/bincount.h"
#include "platform/parallel.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
    BLOCK = 256, /* elements widened at a time */
    SMALLEST_SPAN = 1 << 15,
    ELEMENTS_PER_CELL = 4, /* in a span, at least */
    CELL_LEAD = 24,        /* how many elements ahead a cell is fetched, in a table too large for L2 */
    CACHED_TABLE_BYTES = 512 << 10,
    MOST_SPANS = 16,
    TABLE_BUDGET = 16 << 20, /* for the tables after the first */
    MOST_LANES = 2,
    SUM_BYTES = sizeof(double),
};

/* float64 has nothing wider that is fast, so what each addition rounds away is kept beside it. */
typedef struct {
    double sum, lost;
} Compensated;

/* Adds a term to a cell. Each is of the type that the function is for. */
typedef void Add(void *cells, uint64_t cell, const void *terms, int64_t term);

static inline void add_integer(void *cells, uint64_t cell, const void *terms, int64_t term) {
    ((uint64_t *)cells)[cell] += ((const uint64_t *)terms)[term];
}

static inline void add_widened(void *cells, uint64_t cell, const void *terms, int64_t term) {
    ((double *)cells)[cell] += ((const double *)terms)[term];
}

/* Knuth's two-sum. */
static inline void add_compensated(void *cells, uint64_t cell, const void *terms, int64_t term) {
    Compensated *to = (Compensated *)cells + cell;
    double addend = ((const double *)terms)[term], total = to->sum + addend, taken = total - to->sum;
    to->lost += (to->sum - (total - taken)) + (addend - taken);
    to->sum = total;
}

typedef enum { SUM_INTEGERS, SUM_WIDENED, SUM_COMPENSATED } Summation;

/* A table has `length` cells: a lane or two for each bin, and for a last one that takes the skipped values. */
typedef struct {
    const Plan *plan;
    const Conversion *widen_values, *widen_weights, *narrow;
    Summation summation;
    int64_t size, lanes, length, spans, span;
    size_t bin_bytes, table_bytes, tables_offset;
    atomic_bool *sign_seen;
} Weighted;

static char *table_of(const Weighted *state, int64_t span) {
    return plan_workspace(state->plan, state->tables_offset + (size_t)span * state->table_bytes);
}

static const char *element_at(const Tensor *tensor, int64_t index) {
    return (const char *)tensor->data + index * dtype_size(tensor->dtype);
}

/* Adds the elements [first, first + count) to a table, and returns the bitwise or of their values. The next block is
 * fetched meanwhile, since memory would otherwise stand idle. */
static inline __attribute__((always_inline)) uint64_t sum_block(const Weighted *state, Add *add, void *table,
                                                                int64_t first, int64_t count) {
    const Tensor *array = &state->plan->inputs[BINCOUNT_ARRAY], *weights = &state->plan->inputs[BINCOUNT_WEIGHTS];
    _Alignas(WORKSPACE_ALIGNMENT) uint64_t values[BLOCK];
    _Alignas(WORKSPACE_ALIGNMENT) char terms[MOST_LANES * BLOCK * SUM_BYTES];
    convert(state->widen_values, values, element_at(array, first), count);
    convert(state->widen_weights, terms, element_at(weights, first), count);

    const char *next_value = element_at(array, first + count), *next_weight = element_at(weights, first + count);
    const int64_t value_size = dtype_size(array->dtype), weight_size = dtype_size(weights->dtype);
    uint64_t bits = 0, size = (uint64_t)state->size;
    const int64_t fetched = state->table_bytes > CACHED_TABLE_BYTES ? count - CELL_LEAD : 0;
    const bool is_real = state->lanes == 1;
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(next_value + i * value_size);
        __builtin_prefetch(next_weight + i * weight_size);
        if (i < fetched)
            __builtin_prefetch((char *)table + MIN(values[i + CELL_LEAD], size) * state->bin_bytes);
        bits |= values[i];
        uint64_t bin = MIN(values[i], size);
        if (is_real) {
            add(table, bin, terms, i);
        } else {
            add(table, MOST_LANES * bin, terms, MOST_LANES * i);
            add(table, MOST_LANES * bin + 1, terms, MOST_LANES * i + 1);
        }
    }
    return bits;
}

static void sum_span(const void *context, int64_t span, G_GNUC_UNUSED int worker) {
    const Weighted *state = context;
    int64_t end = MIN(tensor_count(&state->plan->inputs[BINCOUNT_ARRAY]), (span + 1) * state->span);
    char *table = memset(table_of(state, span), 0, state->table_bytes);
    uint64_t bits = 0;
    for (int64_t at = span * state->span; at < end; at += BLOCK) {
        int64_t count = MIN(BLOCK, end - at);
        bits |= state->summation == SUM_INTEGERS  ? sum_block(state, add_integer, table, at, count)
                : state->summation == SUM_WIDENED ? sum_block(state, add_widened, table, at, count)
                                                  : sum_block(state, add_compensated, table, at, count);
    }
    if (bits >> 63)
        atomic_store(state->sign_seen, true);
}

static void merge_compensated(const Weighted *state, double *sums, int64_t first, int64_t count) {
    Compensated *totals = (Compensated *)table_of(state, 0) + first;
    for (int64_t span = 1; span < state->spans; span++) {
        const Compensated *cells = (const Compensated *)table_of(state, span) + first;
        for (int64_t i = 0; i < count; i++) {
            add_compensated(totals, (uint64_t)i, &cells[i].sum, 0);
            totals[i].lost += cells[i].lost;
        }
    }
    for (int64_t i = 0; i < count; i++)
        sums[i] = totals[i].sum + (isfinite(totals[i].lost) ? totals[i].lost : 0);
}

/* Adds up a block of bins over the tables, in order, and writes it out. */
static void merge_block(const void *context, int64_t block, G_GNUC_UNUSED int worker) {
    const Weighted *state = context;
    const Tensor *output = &state->plan->outputs[0];
    int64_t bins = MIN(BLOCK, state->size - block * BLOCK);
    int64_t first = block * BLOCK * state->lanes, count = bins * state->lanes;
    char *to = (char *)output->data + block * BLOCK * dtype_size(output->dtype);
    if (state->summation == SUM_COMPENSATED) {
        merge_compensated(state, (double *)to, first, count);
        return;
    }
    char *totals = table_of(state, 0) + first * SUM_BYTES;
    for (int64_t span = 1; span < state->spans; span++) {
        const char *cells = table_of(state, span) + first * SUM_BYTES;
        for (int64_t i = 0; i < count; i++)
            (state->summation == SUM_INTEGERS ? add_integer : add_widened)(totals, (uint64_t)i, cells, i);
    }
    convert(state->narrow, to, totals, bins);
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
                        .summation = whole         ? SUM_INTEGERS
                                     : compensated ? SUM_COMPENSATED
                                                   : SUM_WIDENED,
                        .size = plan->outputs[0].shape[0],
                        .lanes = dtype_size(wide) / SUM_BYTES,
                        .sign_seen = ARENA_NEW(plan->arena, atomic_bool, 1)};
    state->bin_bytes = (size_t)state->lanes * (compensated ? sizeof(Compensated) : SUM_BYTES);
    /* The gap keeps threads off each other's cache lines. */
    state->table_bytes =
        size_add(size_multiply((size_t)state->size + 1, state->bin_bytes), (size_t)2 * WORKSPACE_ALIGNMENT);
    state->length = (int64_t)(size_multiply((size_t)state->size + 1, (size_t)dtype_size(wide)) / SUM_BYTES);

    /* Every table must be zeroed and merged, so each needs enough elements to repay that. */
    int64_t count = tensor_count(array),
            repaid = count / MAX(SMALLEST_SPAN, ELEMENTS_PER_CELL * MIN(state->length, count));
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
    parallel_for(threads, divide_up(state->size, BLOCK), merge_block, state);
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
