#include "io/tensors/losses.h"

#include <math.h>

enum { BLOCK = 1024 }; /* numbers */

struct LossCounter {
    DType from, to;
    int parts;
    const Conversion *glance, *widen_before, *widen_after;
    double lowest, highest;
};

const LossCounter *loss_counter_new(Arena *arena, DType from, DType to, Isa isa) {
    if (to == DTYPE_BOOL || dtype_holds(to, from))
        return NULL;
    const bool pairs = dtype_in(from, DTYPES_STORED_COMPLEX) && dtype_in(to, DTYPES_STORED_COMPLEX);
    const DType wide = pairs ? DTYPE_COMPLEX128 : DTYPE_FLOAT64, quick = pairs ? DTYPE_COMPLEX64 : DTYPE_FLOAT32;
    LossCounter *counter = ARENA_NEW(arena, LossCounter, 1);
    *counter = (LossCounter){from,
                             to,
                             1 + pairs,
                             from == quick ? NULL : conversion_new(arena, from, quick, isa),
                             conversion_new(arena, from, wide, isa),
                             conversion_new(arena, to, wide, isa),
                             (double)dtype_traits(to)->lowest,
                             (double)dtype_traits(to)->highest};
    return counter;
}

/* Rounding to float32 moves no value from outside the limits to between them. */
static bool plainly_fits(const LossCounter *counter, const void *before, int64_t count) {
    float narrowed[BLOCK];
    if (counter->glance)
        convert(counter->glance, narrowed, before, count);
    const float *values = counter->glance ? narrowed : before;
    const bool is_unsigned = counter->lowest == 0 && dtype_in(counter->to, DTYPES_STORED_INTEGER);
    const float lowest = is_unsigned ? -1 : (float)counter->lowest, highest = (float)counter->highest;
    int inside = -1;
#pragma omp simd reduction(& : inside)
    for (int64_t i = 0; i < count * counter->parts; i++)
        inside &= -(values[i] > lowest) & -(values[i] < highest);
    return inside;
}

static void count_block(const LossCounter *counter, const void *before, const void *after, int64_t count,
                        Losses *losses) {
    double old[BLOCK], new[BLOCK];
    convert(counter->widen_before, old, before, count);
    convert(counter->widen_after, new, after, count);
    /* An integer in range loses only a fraction, float4 saturates, and any other result shows its overflow. */
    const bool is_whole = dtype_in(counter->to, DTYPES_STORED_INTEGER);
    const double bound = dtype_in(counter->to, DTYPES_FLOAT4) ? counter->highest : INFINITY;
    double to_nan = 0, to_infinity = 0, out_of_range = 0, from_nan = 0;
#pragma omp simd reduction(+ : to_nan, to_infinity, out_of_range, from_nan)
    for (int64_t i = 0; i < count * counter->parts; i++) {
        const bool was_nan = isnan(old[i]), is_nan = isnan(new[i]);
        to_nan += is_nan & !was_nan ? 1.0 : 0.0;
        from_nan += was_nan & !is_nan ? 1.0 : 0.0;
        to_infinity += (fabs(new[i]) == INFINITY) & (fabs(old[i]) < INFINITY) ? 1.0 : 0.0;
        out_of_range += (is_whole & (fabs(old[i] - new[i]) >= 1)) | (fabs(old[i]) > bound) ? 1.0 : 0.0;
    }
    losses_add(losses, &(Losses){(int64_t)to_nan, (int64_t)to_infinity, (int64_t)out_of_range, (int64_t)from_nan});
}

void losses_count(const LossCounter *counter, const void *before, const void *after, int64_t count, Losses *losses) {
    for (int64_t start = 0, step = BLOCK / counter->parts; start < count; start += step) {
        const char *block = (const char *)before + start * dtype_size(counter->from);
        const int64_t length = MIN(step, count - start);
        if (!plainly_fits(counter, block, length))
            count_block(counter, block, (const char *)after + start * dtype_size(counter->to), length, losses);
    }
}

void losses_add(Losses *sum, const Losses *more) {
    sum->to_nan += more->to_nan;
    sum->to_infinity += more->to_infinity;
    sum->out_of_range += more->out_of_range;
    sum->from_nan += more->from_nan;
}
