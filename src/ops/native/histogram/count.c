#include "ops/native/histogram/count.h"

#include "platform/parallel.h"

#include <stdatomic.h>
#include <string.h>

enum {
    SMALLEST_CHUNK = 1 << 15, /* elements that a thread takes at a time; fewer do not repay a second thread */
    CHUNK_MULTIPLE = 1 << 12, /* so that a chunk starts on a cache line, and leaves a kernel no ragged end */
    CHUNKS_PER_WORKER = 8,
    MIN_WINDOW = 1 << 16,
    BASE_BUDGET = 16 << 20,
    LINE_SLOTS = WORKSPACE_ALIGNMENT / sizeof(uint32_t),
};

/* The elements counted between merges: too few to overflow a slot. */
static const int64_t ROUND = UINT32_MAX;

struct Counter {
    const Plan *plan;
    const Tensor *data;
    int64_t count, bins, window, chunk;
    size_t stride;
    int workers, copies;
    Tally *tallies;
    size_t slots_at, carry_at; /* the carry holds the sums of earlier rounds, if there are any */
};

typedef struct {
    const Counter *counter;
    CountKernel *kernel;
    const void *rule;
    atomic_int_fast64_t *next;
    int64_t end;
} Round;

/* A fifth of the operands, on top of what any case may use. */
static size_t table_budget(const Plan *plan, const Tensor *data) {
    return BASE_BUDGET + tensor_bytes(data) / 5 + tensor_bytes(&plan->outputs[0]) / 5;
}

const Counter *counter_new(Plan *plan, const Tensor *data, int64_t bins) {
    Counter *counter = ARENA_NEW(plan->arena, Counter, 1);
    int64_t count = tensor_count(data), budget = (int64_t)table_budget(plan, data);

    /* Every table must be zeroed and merged, so each needs enough elements to repay that. */
    int64_t affordable = MIN(count / bins, budget / (int64_t)sizeof(uint32_t) / MIN(bins, MIN_WINDOW));
    int64_t workers = MAX(1, MIN(MIN(plan->threads, count / SMALLEST_CHUNK), affordable));
    int64_t bin_bytes = workers * (int64_t)sizeof(uint32_t), carry_bytes = count > ROUND ? sizeof(int64_t) : 0;
    int copies = 1;
    while (copies < COUNT_COPIES && 4 * workers * copies <= count / bins && 2 * bin_bytes * copies * bins <= budget)
        copies *= 2;
    int64_t windows = divide_up(bins, MAX(MIN_WINDOW, budget / (bin_bytes * copies + carry_bytes)));

    *counter = (Counter){.plan = plan, .data = data, .count = count, .bins = bins};
    counter->workers = (int)workers;
    counter->copies = copies;
    int64_t chunk = MIN(count / workers / CHUNKS_PER_WORKER, COUNT_CHUNK_BYTES / dtype_size(data->dtype));
    counter->chunk = MAX(SMALLEST_CHUNK, chunk - chunk % CHUNK_MULTIPLE);
    counter->window = divide_up(bins, windows);
    /* An odd number of cache lines keeps the copies of one bin in different cache sets. */
    counter->stride = (size_t)(divide_up(counter->window + COUNT_SPARE_SLOTS, LINE_SLOTS) | 1) * LINE_SLOTS;
    counter->tallies = ARENA_NEW(plan->arena, Tally, workers);
    counter->slots_at = plan_reserve(plan, counter->stride * (size_t)(bin_bytes * copies));
    counter->carry_at = plan_reserve(plan, (size_t)(counter->window * carry_bytes));
    return counter;
}

static void count_chunks(const void *context, int64_t index, int worker) {
    (void)worker;
    const Round *round = context;
    const Tensor *data = round->counter->data;
    int64_t size = dtype_size(data->dtype), chunk = round->counter->chunk;
    for (int64_t start; (start = atomic_fetch_add(round->next, chunk)) < round->end;)
        round->kernel(round->rule, (const char *)data->data + start * size, MIN(chunk, round->end - start),
                      &round->counter->tallies[index]);
}

static void reset_tallies(const Counter *counter, int64_t first, int64_t size) {
    uint32_t *slots = plan_workspace(counter->plan, counter->slots_at);
    for (int worker = 0; worker < counter->workers; worker++)
        counter->tallies[worker] = (Tally){.slots = slots + counter->stride * (size_t)(worker * counter->copies),
                                           .stride = counter->stride,
                                           .first = (uint32_t)first,
                                           .size = (uint32_t)size,
                                           .copies = counter->copies};
}

/* Sums `size` slots from `at` over every table in use. */
static void merge(const Counter *counter, int64_t at, int64_t size, int64_t *restrict sums) {
    memset(sums, 0, (size_t)size * sizeof *sums);
    for (const Tally *tally = counter->tallies; tally < counter->tallies + counter->workers; tally++)
        for (int copy = 0; copy < tally->opened; copy++) {
            const uint32_t *slots = tally->slots + tally->stride * (size_t)copy + at;
#pragma omp simd
            for (int64_t i = 0; i < size; i++)
                sums[i] += slots[i];
        }
}

static bool count_window(Round round, int64_t first, int64_t size, CountSink *sink, void *context) {
    const Counter *counter = round.counter;
    int64_t *carry = plan_workspace(counter->plan, counter->carry_at);
    do {
        int64_t start = round.end;
        atomic_store_explicit(round.next, start, memory_order_relaxed);
        round.end += MIN(ROUND, counter->count - start);
        reset_tallies(counter, first, size);
        parallel_for(counter->plan->threads, counter->workers, count_chunks, &round);

        for (int64_t at = 0; at < size; at += COUNT_SINK_BINS) {
            int64_t sums[COUNT_SINK_BINS], run = MIN(COUNT_SINK_BINS, size - at);
            merge(counter, at, run, sums);
            for (int64_t i = 0; start > 0 && i < run; i++)
                sums[i] += carry[at + i];
            if (round.end < counter->count)
                memcpy(carry + at, sums, (size_t)run * sizeof *sums);
            else if (!sink(context, first + at, sums, run))
                return false;
        }
    } while (round.end < counter->count);
    return true;
}

bool counter_run(const Counter *counter, CountKernel *kernel, const void *rule, CountSink *sink, void *context) {
    atomic_int_fast64_t next = 0;
    Round round = {.counter = counter, .kernel = kernel, .rule = rule, .next = &next};
    for (int64_t first = 0; first < counter->bins; first += counter->window)
        if (!count_window(round, first, MIN(counter->window, counter->bins - first), sink, context))
            return false;
    return true;
}
