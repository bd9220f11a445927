/* Built for: float64 */
#include "kernels/kernel_tmpl.h"

#include "kernels/sift/sift.h"

#include <float.h>
#include <math.h>

static ALWAYS_INLINE bool have_same_bits(double a, double b) {
    int64_t x, y;
    memcpy(&x, &a, sizeof x);
    memcpy(&y, &b, sizeof y);
    return x == y;
}

static bool sift(const Sieve *given, const Sifted *block, int64_t *restrict caught) {
    Sieve sieve = *given;
    /* A product may round up, and hide a record. */
    sieve.max_rel *= 1 - 0x1p-50;
    sieve.max_abs = sieve.signed_zeros ? -1 : MIN(sieve.max_abs, DBL_MAX);
    const double *got = block->got, *want = block->want, *above = block->above, *below = block->below;
    int64_t any = 0;
    for (int i = 0, count = block->count; i < count; i++) {
        double a = got[i], g = want[i], up = above[i], down = below[i];
        double error = fabs(a - g), size = fabs(g), ulp = sieve_ulp(&sieve, size), allowed = sieve_allows(&sieve, size);
        bool near = (error <= allowed + (a > g ? up : down)) | (error <= sieve.ulps * ulp);
        near &= (error < sieve.share * size) & (up <= sieve.widest) & (down <= sieve.widest);
        near |= error <= allowed;
        near &=
            (error <= sieve.max_abs) & (error <= sieve.max_ulp * ulp) & ((error <= sieve.max_rel * size) | (size == 0));
        near |= have_same_bits(a, g) | ((a != a) & (g != g));
        any |= caught[i] = !near;
    }
    return any != 0;
}

static double relative_sum(const Sieve *sieve, const Sifted *block, const int64_t *caught) {
    const double *got = block->got, *want = block->want;
    double sum = 0, floor = sieve->floor;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < block->count; i++) {
        double relative = fabs(got[i] - want[i]) / (fabs(want[i]) + floor);
        sum += (!caught[i] & (relative == relative)) ? relative : 0;
    }
    return sum;
}

static int count_nans(const double *values, int count) {
    int64_t nans = 0;
    for (int i = 0; i < count; i++)
        nans += values[i] != values[i];
    return (int)nans;
}

static const SiftKernels kernels = {sift, relative_sum, count_nans};
EXPORT_KERNELS(SiftKernels, kernels);
