/* `fill: cann-bench`: how the benchmark's harness turns (low, high) into data. */
#include "harness/data/filling.h"

#include <math.h>

static void make_half_nans(const Filling *filling, Draw *draw, Block *block) {
    static const double added[] = {0, NAN};
    uint64_t coins[DRAW_BLOCK];
    make_uniform(filling, draw, block);
    filling->kernels->integers(draw, coins, 0, 1);
    for (int i = 0; i < DRAW_BLOCK; i++)
        block->reals[i] += added[coins[i]];
}

/* The first twentieth of the tensor is -inf and the last +inf. */
static void make_infinite_ends(const Filling *filling, Draw *draw, Block *block) {
    int64_t each = MAX(filling->count / 20, 1), first = (int64_t)draw->block * DRAW_BLOCK;
    make_uniform(filling, draw, block);
    for (int64_t i = 0; i < MIN(each - first, DRAW_BLOCK); i++)
        block->reals[i] = -INFINITY;
    for (int64_t i = MAX(filling->count - each - first, 0); i < DRAW_BLOCK; i++)
        block->reals[i] = INFINITY;
}

static void choose_float_range(Filling *filling, long double low, long double high) {
    if (low == high) {
        const DTypeTraits *traits = dtype_traits(filling->dtype);
        filling->low = isfinite(low) ? CLAMP(low, traits->lowest, traits->highest) : low;
        filling->make = make_constant;
        filling->repeats = true;
    } else if (isfinite(low) && isfinite(high)) {
        filling_set_range(filling, low, high);
    } else {
        filling_set_range(filling, -1, 1);
        filling->make = isnan(low) ? make_half_nans : make_infinite_ends;
    }
}

void filling_follow_benchmark(Filling *filling) {
    const Fill *fill = filling->fill;
    if (!fill->ranged || (filling->whole && isnan(fill->low)))
        filling_set_range(filling, 0, filling->whole ? 100 : 1);
    else if (filling->whole)
        filling_set_range(filling, truncl(fill->low), truncl(fill->high));
    else
        choose_float_range(filling, fill->low, fill->high);
}
