/* `fill: ttk`: how the vendor's test kit turns (low, high, extra values...) into data. */
#include "harness/data/filling.h"

#include <math.h>

enum { MOST_ELEMENTS_PLANTED_IN = 10000000 };

const long double table_default_range[2] = {-2, 2};

/* A bool has no limits to keep to: any draw that is not zero is true. */
static long double saturate(DType dtype, long double value) {
    const DTypeTraits *traits = dtype_traits(dtype == DTYPE_BOOL ? DTYPE_FLOAT64 : dtype);
    return CLAMP(value, traits->lowest, traits->highest);
}

static long double as_planted(DType dtype, long double value) {
    return creall(dtype_round(dtype, isfinite(value)                       ? saturate(dtype, value)
                                     : isnan(value) && dtype == DTYPE_BOOL ? 0
                                                                           : value));
}

static long double as_bound(DType dtype, long double value) {
    long double half = dtype_traits(DTYPE_FLOAT64)->highest / 2;
    return isnan(value) ? 0 : CLAMP(saturate(dtype, value), -half, half);
}

/* Evenly over so wide a range, every value would be huge. This gives each power of ten its share. */
static void make_spread(const Filling *filling, Draw *draw, Block *block) {
    double powers[128], low = (double)filling->low, high = (double)filling->high, largest = fmax(-low, high);
    double smallest = ldexp(1, dtype_traits(filling->dtype)->min_exponent), power = 1;
    while (power / 10 >= smallest)
        power /= 10;
    int count = 0;
    do
        powers[count++] = power;
    while ((power *= 10) <= largest);
    uint64_t choices[DRAW_BLOCK];
    filling->kernels->uniform(draw, block->reals, -1, 1, 4);
    filling->kernels->integers(draw, choices, 0, (uint64_t)count - 1);
    for (int i = 0; i < DRAW_BLOCK; i++)
        block->reals[i] *= powers[choices[i]];
    filling->kernels->clip(block->reals, low, high);
}

void filling_follow_table(Filling *filling, Arena *arena) {
    const long double *values = filling->fill->value_count ? filling->fill->values : table_default_range;
    int count = MAX(filling->fill->value_count, 2);
    DType dtype = filling->dtype;
    if (values[0] == values[1] || (isnan(values[0]) && isnan(values[1]))) {
        filling->make = make_constant;
        filling->repeats = true;
        filling->low = as_planted(dtype, values[0]);
        return;
    }
    /* Integers are drawn as reals too, and truncated. */
    filling->whole = false;
    filling->low = fminl(as_bound(dtype, values[0]), as_bound(dtype, values[1]));
    filling->high = fmaxl(as_bound(dtype, values[0]), as_bound(dtype, values[1]));
    bool spread = dtype_in(dtype, DTYPES_HALF | DTYPES(FLOAT32)) && filling->low < 0 && filling->high > 0 &&
                  fmaxl(-filling->low, filling->high) >= 0.99L * dtype_traits(dtype)->highest;
    filling->make = spread ? make_spread : make_uniform;
    long double *planted = ARENA_NEW(arena, long double, count);
    for (int i = 0; i < count; i++)
        planted[i] = as_planted(dtype, values[i]);
    filling->planted = planted;
    filling->planted_count = filling->count >> filling->complex_pairs <= MOST_ELEMENTS_PLANTED_IN ? count : 0;
    filling->planting_gap = 4;
    filling->finite_imaginary_parts = true;
}
