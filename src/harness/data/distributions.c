/* `fill: msopst`: the distributions of the vendor's tool of that name, each with two parameters. */
#include "harness/data/filling.h"

#include <math.h>

const char *const distribution_names[DISTRIBUTION_COUNT + 1] = {"uniform", "triangular", "relu",    "sigmoid", "tanh",
                                                                "softmax", "normal",     "laplace", "beta",    NULL};

/* Strictly between 0 and 1. */
static double fraction(const Filling *filling, Draw *draw) {
    return ((double)(filling->kernels->word(draw) >> 12) + 0.5) * 0x1p-52;
}

/* The logarithm of a gamma variate, which may itself be too small to hold. Marsaglia and Tsang's method draws one of
 * shape + 1, and a power of a fraction brings that down. */
static double log_of_gamma(const Filling *filling, Draw *draw, double shape) {
    const double centre = shape + 2.0 / 3;
    for (;;) {
        double radius = sqrt(-2 * log(fraction(filling, draw)));
        double normal = radius * cos(2 * G_PI * fraction(filling, draw));
        double root = 1 + normal / (3 * sqrt(centre)), cube = root * root * root;
        if (root > 0 && log(fraction(filling, draw)) < normal * normal / 2 + centre * (1 - cube + log(cube)))
            return log(centre) + log(cube) + log(fraction(filling, draw)) / shape;
    }
}

/* `even` is a uniform draw between the parameters. */
static double value_of(const Filling *filling, Draw *draw, double even) {
    const double first = (double)filling->fill->low, second = (double)filling->fill->high;
    switch (filling->fill->distribution) {
    case DISTRIBUTION_TRIANGULAR: {
        double share = fraction(filling, draw);
        return even / 2 + (first * (1 - share) + second * share) / 2;
    }
    case DISTRIBUTION_RELU:
        return fmax(even, 0);
    case DISTRIBUTION_SIGMOID:
        return 1 / (1 + exp(-even));
    case DISTRIBUTION_TANH:
        return tanh(even);
    case DISTRIBUTION_SOFTMAX:
        return exp(even - filling->largest) / filling->total;
    case DISTRIBUTION_LAPLACE: {
        double share = fraction(filling, draw) - 0.5;
        return first + second * copysign(log(1 - 2 * fabs(share)), share);
    }
    case DISTRIBUTION_BETA: {
        double own = log_of_gamma(filling, draw, first);
        return 1 / (1 + exp(log_of_gamma(filling, draw, second) - own));
    }
    default:
        return even;
    }
}

static void make_distributed(const Filling *filling, Draw *draw, Block *block) {
    const Fill *fill = filling->fill;
    const bool is_normal = fill->distribution == DISTRIBUTION_NORMAL;
    if (is_normal)
        filling->kernels->normal(draw, block->reals);
    else
        make_uniform(filling, draw, block);
    for (int i = 0; i < DRAW_BLOCK; i++)
        block->reals[i] = is_normal ? (double)fill->low + (double)fill->high * block->reals[i]
                                    : value_of(filling, draw, block->reals[i]);
    const DTypeTraits *traits = dtype_traits(filling->dtype == DTYPE_BOOL ? DTYPE_FLOAT64 : filling->dtype);
    filling->kernels->clip(block->reals, (double)traits->lowest, (double)traits->highest);
}

/* Makes the same draws as the filling will. */
static void sum_exponentials(Filling *filling) {
    _Alignas(64) Block block;
    filling->largest = -INFINITY;
    for (int64_t first = 0; first < filling->count; first += DRAW_BLOCK) {
        Draw draw = {filling->fill->seed, filling->fill->stream, (uint64_t)(first / DRAW_BLOCK), 0};
        make_uniform(filling, &draw, &block);
        for (int64_t i = 0; i < MIN(DRAW_BLOCK, filling->count - first); i++) {
            if (block.reals[i] > filling->largest) {
                filling->total *= exp(filling->largest - block.reals[i]);
                filling->largest = block.reals[i];
            }
            filling->total += exp(block.reals[i] - filling->largest);
        }
    }
}

void filling_follow_distribution(Filling *filling) {
    const Fill *fill = filling->fill;
    /* Integers are drawn as reals too, and truncated. */
    filling->whole = false;
    filling->low = fminl(fill->low, fill->high);
    filling->high = fmaxl(fill->low, fill->high);
    filling->make = make_distributed;
    if (fill->distribution == DISTRIBUTION_SOFTMAX)
        sum_exponentials(filling);
}
