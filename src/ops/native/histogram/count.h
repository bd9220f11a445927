/* The count engine: how many elements fall in each bin, exactly, within a memory budget.
 *
 * Each thread counts into 32-bit tables of its own, which are merged in 64 bits. Where the tables of all the bins
 * would exceed the budget, the data is read once per window of bins. */
#pragma once

#include "ops/plan.h"

enum {
    COUNT_MAX_BINS = 1 << 30,
    COUNT_COPIES = 8,       /* of a table, at most: neighbours that share a bin then need not wait for each other */
    COUNT_SPARE_SLOTS = 32, /* follow a window's bins, and take the elements that are not counted */
    COUNT_SINK_BINS = 1024, /* the most that a sink gets at once */
    COUNT_CHUNK_BYTES = 1 << 19, /* the most data that a kernel gets at once */
};

/* One thread's tables for the bins [first, first + size). Kernels use it through count_tmpl.h. */
typedef struct {
    uint32_t *slots;
    size_t stride; /* from one copy to the next */
    uint32_t first, size;
    int copies; /* a power of two */
    int opened; /* how many copies have been zeroed, and so hold counts */
} Tally;

/* Adds `count` contiguous elements to the tally. `rule` is whatever tells the kernel an element's bin. */
typedef void CountKernel(const void *rule, const void *data, int64_t count, Tally *tally);

/* Built for uint8 and uint16: an element's bits are its bin, in a single window, and `rule` is not read. */
typedef struct {
    CountKernel *count;
} PatternKernels;

/* Takes the final counts of the bins [first, first + size). Runs arrive in order, on the calling thread, and cover
 * every bin once. Returning false stops the count. */
typedef bool CountSink(void *context, int64_t first, const int64_t *counts, int64_t size);

typedef struct Counter Counter;

/* For `prepare`: reserves workspace to count the row-major `data` into 1 to COUNT_MAX_BINS bins. Up to 65536 bins
 * always share one window. */
const Counter *counter_new(Plan *plan, const Tensor *data, int64_t bins);

/* False if the sink stopped it. */
bool counter_run(const Counter *counter, CountKernel *kernel, const void *rule, CountSink *sink, void *context);
