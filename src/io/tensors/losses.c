#include "io/tensors/losses.h"

#include <math.h>

enum { BLOCK = 1024 }; /* numbers */

typedef double Pair __attribute__((vector_size(16)));
typedef int64_t Tally __attribute__((vector_size(16))); /* a comparison that holds gives -1 */

struct LossCounter {
    DType from, to;
    int parts;
    const Conversion *glance, *widen_before, *widen_after;
    float below, above; /* all that is between them fits */
};

const LossCounter *loss_counter_new(Arena *arena, DType from, DType to, Isa isa) {
    if (to == DTYPE_BOOL || dtype_holds(to, from))
        return NULL;
    const bool pairs = dtype_in(from, DTYPES_STORED_COMPLEX) && dtype_in(to, DTYPES_STORED_COMPLEX);
    const DType wide = pairs ? DTYPE_COMPLEX128 : DTYPE_FLOAT64, quick = pairs ? DTYPE_COMPLEX64 : DTYPE_FLOAT32;
    const bool is_whole = dtype_in(to, DTYPES_STORED_INTEGER);
    const float lowest = (float)dtype_traits(to)->lowest, highest = (float)dtype_traits(to)->highest;
    LossCounter *counter = ARENA_NEW(arena, LossCounter, 1);
    *counter = (LossCounter){from,
                             to,
                             1 + pairs,
                             from == quick ? NULL : conversion_new(arena, from, quick, isa),
                             conversion_new(arena, from, wide, isa),
                             conversion_new(arena, to, wide, isa),
                             is_whole ? lowest - 1 : nextafterf(lowest, -INFINITY),
                             is_whole ? highest + 1 : nextafterf(highest, INFINITY)};
    return counter;
}

/* Rounding to float32 moves no value from outside the limits to between them. */
static bool plainly_fits(const LossCounter *counter, const void *before, int64_t count) {
    float narrowed[BLOCK];
    if (counter->glance)
        convert(counter->glance, narrowed, before, count);
    const float *values = counter->glance ? narrowed : before;
    int inside = -1;
#pragma omp simd reduction(& : inside)
    for (int64_t i = 0; i < count * counter->parts; i++)
        inside &= -(values[i] > counter->below) & -(values[i] < counter->above);
    return inside;
}

static Pair magnitudes(Pair values) {
    return (Pair)((Tally)values & INT64_MAX);
}

static void count_block(const LossCounter *counter, const void *before, const void *after, int64_t count,
                        Losses *losses) {
    double old[BLOCK + 1], new[BLOCK + 1];
    convert(counter->widen_before, old, before, count);
    convert(counter->widen_after, new, after, count);
    /* An integer in range loses only a fraction, float4 saturates, and any other result shows its overflow. */
    const double step = dtype_in(counter->to, DTYPES_STORED_INTEGER) ? 1 : NAN;
    const double bound = dtype_in(counter->to, DTYPES_FLOAT4) ? (double)dtype_traits(counter->to)->highest : INFINITY;
    const int64_t numbers = count * counter->parts;
    old[numbers] = new[numbers] = 0;
    Tally to_nan = {0}, to_infinity = {0}, out_of_range = {0}, from_nan = {0};
    for (int64_t i = 0; i < numbers; i += 2) {
        const Pair was = {old[i], old[i + 1]}, is = {new[i], new[i + 1]};
        const Tally was_number = magnitudes(was) >= 0, is_number = magnitudes(is) >= 0;
        to_nan -= was_number & ~is_number;
        from_nan -= is_number & ~was_number;
        to_infinity -= (magnitudes(is) == INFINITY) & (magnitudes(was) < INFINITY);
        out_of_range -= (magnitudes(was - is) >= step) | (magnitudes(was) > bound);
    }
    losses_add(losses, &(Losses){to_nan[0] + to_nan[1], to_infinity[0] + to_infinity[1],
                                 out_of_range[0] + out_of_range[1], from_nan[0] + from_nan[1]});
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
