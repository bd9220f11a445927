/* Built for: uint8 uint16 */
#include "ops/native/histogram/count_tmpl.h"

#if ELEM_BYTES == 1 && defined(__AVX512F__)
#include "ops/native/histogram/count_one_hot.h"
#else
static int64_t count_one_hot(G_GNUC_UNUSED const Tables *tables, G_GNUC_UNUSED const elem *x,
                             G_GNUC_UNUSED int64_t count) {
    return 0;
}
#endif

enum { PER_WORD = sizeof(uint64_t) / sizeof(elem), STEP = 2 * COUNT_COPIES };

static void count_patterns(const void *rule, const void *data, int64_t count, Tally *tally) {
    (void)rule;
    const elem *x = data;
    uint32_t sample[COUNT_LEAD];
    int sampled = (int)MIN(count, COUNT_LEAD);
    for (int i = 0; i < sampled; i++)
        sample[i] = x[i];
    const Tables tables = tally_open(tally, sample, sampled);

    int64_t i = count_one_hot(&tables, x, count);
    for (; count - i >= STEP; i += STEP) {
        /* Unpacking in registers leaves the memory pipeline to the counters. */
        uint64_t words[STEP / PER_WORD];
        for (int k = 0; k < STEP / PER_WORD; k++)
            memcpy(&words[k], x + i + (ptrdiff_t)k * PER_WORD, sizeof *words);
        __builtin_prefetch((const char *)(x + i) + COUNT_PREFETCH_BYTES);
#pragma GCC unroll 16
        for (int k = 0; k < STEP; k++)
            tables.of[k % COUNT_COPIES][(elem)(words[k / PER_WORD] >> (k % PER_WORD * ELEM_BYTES * 8))]++;
    }
    for (; i < count; i++)
        tables.of[0][x[i]]++;
}

static const PatternKernels kernels = {count_patterns};
EXPORT_KERNELS(PatternKernels, kernels);
