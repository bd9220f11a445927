/* The counting loop of a CountKernel, for templates: they supply the function that gives an element's bin. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include "ops/native/histogram/count.h"
#include "platform/cache.h"

#include <string.h>

enum {
    COUNT_GROUP = COUNT_SPARE_SLOTS, /* elements indexed, then counted, in one step */
    COUNT_LEAD = 256,                /* how far indexing runs ahead of counting */
    COUNT_PREFETCH_BYTES = 2048,
    COUNT_CACHED_SLOTS = 512, /* all the copies of a table this small stay in L1 */
};

/* The element's bin, or -1 if it is not counted. Branch-free, so that it vectorises. */
typedef int32_t BinFunction(const void *rule, elem value);

/* The table for each of COUNT_COPIES neighbouring elements. Several may be the same one. */
typedef struct {
    uint32_t *of[COUNT_COPIES];
} Tables;

/* Whether near neighbours in a sample of slots are often equal. */
static inline bool slots_repeat(const uint32_t *slots, int count) {
    int repeats = 0;
    for (int i = 3; i < count; i++)
        repeats += (slots[i] == slots[i - 1]) | (slots[i] == slots[i - 2]) | (slots[i] == slots[i - 3]);
    return repeats > count / 8;
}

/* Copies of a large table crowd the cache, so they are used only where the sample says that they will pay. */
static inline Tables tally_open(Tally *tally, const uint32_t *sample, int count) {
    int copies = tally->size <= COUNT_CACHED_SLOTS || slots_repeat(sample, count) ? tally->copies : 1;
    for (; tally->opened < copies; tally->opened++)
        memset(tally->slots + tally->stride * (size_t)tally->opened, 0, tally->stride * sizeof *tally->slots);
    Tables tables;
    for (int k = 0; k < COUNT_COPIES; k++)
        tables.of[k] = tally->slots + tally->stride * (size_t)(k & (copies - 1));
    return tables;
}

/* At most COUNT_GROUP elements. Each has a spare slot of its own, so those outside the window never queue. */
static ALWAYS_INLINE void find_slots(BinFunction *bin_of, const void *rule, uint32_t first, uint32_t size,
                                     const elem *restrict x, uint32_t count, uint32_t *restrict slots) {
#pragma GCC unroll 1
    for (uint32_t k = 0; k < count; k++) {
        uint32_t slot = (uint32_t)bin_of(rule, *x++) - first, spare = size + k;
        *slots++ = slot < spare ? slot : spare;
    }
}

static ALWAYS_INLINE void count_group(const Tables *tables, const uint32_t *slots) {
#pragma GCC unroll 32
    for (int k = 0; k < COUNT_GROUP; k++)
        tables->of[k % COUNT_COPIES][slots[k]]++;
}

/* Indexing is vector work and counting is scalar work, so they alternate, through a ring of slots, and overlap. */
static ALWAYS_INLINE void count_elements(BinFunction *bin_of, const void *rule, const elem *x, int64_t count,
                                         Tally *tally) {
    const uint32_t first = tally->first, size = tally->size;
    const int64_t whole = count - count % COUNT_GROUP, lead = MIN(whole, COUNT_LEAD);
    _Alignas(VECTOR_BYTES) uint32_t ring[COUNT_LEAD] = {0};

    for (int64_t i = 0; i < lead; i += COUNT_GROUP)
        find_slots(bin_of, rule, first, size, x + i, COUNT_GROUP, ring + i);
    const Tables tables = tally_open(tally, ring, (int)lead);
    for (int64_t i = lead; i < whole + lead; i += COUNT_GROUP) {
        uint32_t *slots = ring + (uint64_t)(i - lead) % COUNT_LEAD;
        count_group(&tables, slots);
        if (i >= whole)
            continue;
        cache_prefetch(x + i, COUNT_PREFETCH_BYTES, COUNT_GROUP * sizeof *x);
        find_slots(bin_of, rule, first, size, x + i, COUNT_GROUP, slots);
    }
    for (int64_t i = whole; i < count; i++) {
        find_slots(bin_of, rule, first, size, x + i, 1, ring);
        tables.of[0][ring[0]]++;
    }
}
