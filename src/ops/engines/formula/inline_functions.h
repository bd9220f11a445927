/* For primitive_tmpl.c: sigmoid and silu of a float32, as arithmetic that vectorises. Each is one quotient of
 * polynomials in double, with a relative error under 2e-8, so the result is within 2 ulp. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "core/half.h"
#include "ops/engines/formula/fused.h"

#include <math.h>

typedef struct {
    double over, under;
} Ratio;

/* For -700 < x <= 0: a power of two times the [3/3] Pade approximant of what is left. */
static ALWAYS_INLINE Ratio exponential(double x) {
    const double rounder = 0x1.8p52 + 1023; /* a sum with it ends in the bits of a biased exponent */
    double sum = fused_double(x, M_LOG2E, rounder), power = double_from_bits(double_to_bits(sum) << 52);
    double rest = fused_double(sum - rounder, -M_LN2, x), square = rest * rest;
    double even = fused_double(12, square, 120), odd = rest * (60 + square);
    return (Ratio){(even + odd) * power, even - odd};
}

/* Beyond 120, every result has reached its float32 limit. */
static ALWAYS_INLINE Ratio lower_sigmoid(double size) {
    Ratio small = exponential(-size);
    return (Ratio){small.over, small.over + small.under};
}

static ALWAYS_INLINE float sigmoid_of(float x) {
    Ratio ratio = lower_sigmoid(size_up_to(x, 120));
    float lower = (float)(ratio.over / ratio.under);
    return isnan(x) ? x : x < 0 ? lower : 1 - lower;
}

/* It passes NaN on and keeps a zero's sign. */
static ALWAYS_INLINE float silu_of(float x) {
    double size = size_up_to(x, 120);
    Ratio lower = lower_sigmoid(size);
    return copysignf((x < 0 ? 0 : x) - (float)(size * lower.over / lower.under), x);
}
