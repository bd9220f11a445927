#include "ops/native/histogram/writer.h"

#include <string.h>

enum { BLOCK = 512 };

CountWriter count_writer(const Plan *plan) {
    const Operand *y = &plan->problem->outputs[0];
    return (CountWriter){
        .plan = plan,
        .narrow = conversion_new(plan->arena, DTYPE_INT64, y->dtype, plan->isa),
        .widen = conversion_new(plan->arena, y->dtype, DTYPE_INT64, plan->isa),
        .exact_limit = MIN(histogram_exact_limit(y->dtype), histogram_exact_limit(y->kernel_dtype)),
    };
}

/* The first `written` counts are exact, and move back to front so that none is overwritten before it is read. */
static void widen_in_place(const CountWriter *writer, Tensor *y, int64_t written) {
    while (written > 0) {
        int64_t block[BLOCK], size = MIN(BLOCK, written);
        written -= size;
        convert(writer->widen, block, (const char *)y->data + written * dtype_size(y->dtype), size);
        memcpy((int64_t *)y->data + written, block, (size_t)size * sizeof *block);
    }
    y->dtype = DTYPE_INT64;
}

bool write_counts(void *context, int64_t first, const int64_t *counts, int64_t size) {
    const CountWriter *writer = context;
    Tensor *y = &writer->plan->outputs[0];
    int64_t bits = 0;
#pragma omp simd reduction(| : bits)
    for (int64_t i = 0; i < size; i++)
        bits |= counts[i];
    for (int64_t i = 0; bits > writer->exact_limit && i < size && !histogram_must_widen(writer->plan); i++)
        if (counts[i] > writer->exact_limit &&
            !histogram_accept_count(writer->plan, (BinCount){first + i, counts[i]}, writer->error))
            return false;

    if (y->dtype != DTYPE_INT64 && histogram_must_widen(writer->plan))
        widen_in_place(writer, y, first);
    if (y->dtype == DTYPE_INT64)
        memcpy((int64_t *)y->data + first, counts, (size_t)size * sizeof *counts);
    else
        convert(writer->narrow, (char *)y->data + first * dtype_size(y->dtype), counts, size);
    return true;
}

bool write_single_count(CountWriter *writer, BinCount only) {
    const Tensor *y = &writer->plan->outputs[0];
    if (!histogram_accept_count(writer->plan, only, writer->error))
        return false;
    if (histogram_must_widen(writer->plan))
        writer->plan->outputs[0].dtype = DTYPE_INT64;
    memset(y->data, 0, tensor_bytes(y));
    dtype_store(y->dtype, y->data, only.bin, (long double)only.count);
    return true;
}
