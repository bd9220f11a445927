/* For primitive_tmpl.c: sigmoid, silu and gelu of a float32, as arithmetic that vectorises. Each is one quotient of
 * polynomials in double, with a relative error under 2e-8, so the result is within 2 ulp. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "core/half.h"

#include <math.h>

typedef struct {
    double over, under;
} Ratio;

typedef union {
    double value;
    uint64_t bits;
} DoubleBits;

/* a * b + c, in one step where the processor has one. */
static ALWAYS_INLINE double times_plus(double a, double b, double c) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}

/* The coefficients start with that of the highest power. */
static ALWAYS_INLINE double polynomial(const double *coefficients, int count, double x) {
    double sum = coefficients[0];
#pragma GCC unroll 8
    for (int i = 1; i < count; i++)
        sum = times_plus(sum, x, coefficients[i]);
    return sum;
}

/* For -700 < x <= 0: a power of two times the [3/3] Pade approximant of what is left. */
static ALWAYS_INLINE Ratio exponential(double x) {
    const double rounder = 0x1.8p52 + 1023; /* a sum with it ends in the bits of a biased exponent */
    DoubleBits sum = {times_plus(x, M_LOG2E, rounder)}, power = {.bits = sum.bits << 52};
    double rest = times_plus(sum.value - rounder, -M_LN2, x), square = rest * rest;
    double even = times_plus(12, square, 120), odd = rest * (60 + square);
    return (Ratio){(even + odd) * power.value, even - odd};
}

/* The standard normal distribution's mass above t, for 0 <= t <= 15. The factor beside the exponential is a minimax
 * fit in relative error, so the far tail keeps its digits. */
static ALWAYS_INLINE Ratio normal_tail(double t) {
    static const double over[] = {0.004122215428829994, 0.040688657894632184, 0.1834224888245452, 0.43858352058178357,
                                  0.5};
    static const double under[] = {0.010332747501353335, 0.10199758153249354, 0.4699582126048691,
                                   1.2033388849470872,   1.6750519037724858,  1};
    Ratio bell = exponential(t * t * -0.5);
    return (Ratio){bell.over * polynomial(over, G_N_ELEMENTS(over), t),
                   bell.under * polynomial(under, G_N_ELEMENTS(under), t)};
}

/* min(|x|, most), or `most` for NaN. Comparing bits takes one instruction, where floats would take several blends. */
static ALWAYS_INLINE float size_up_to(float x, float most) {
    return float_from_bits(MIN(float_to_bits(fabsf(x)), float_to_bits(most)));
}

/* x * f(x) for an f with f(x) + f(-x) = 1, given size = |x| and f(-size). It passes NaN on and keeps a zero's sign. */
static ALWAYS_INLINE float gated(float x, double size, Ratio lower) {
    return copysignf((x < 0 ? 0 : x) - (float)(size * lower.over / lower.under), x);
}

/* Beyond 120 for these two, and 15 for gelu, every result has reached its float32 limit. */
static ALWAYS_INLINE Ratio lower_sigmoid(double size) {
    Ratio small = exponential(-size);
    return (Ratio){small.over, small.over + small.under};
}

static ALWAYS_INLINE float sigmoid_of(float x) {
    Ratio ratio = lower_sigmoid(size_up_to(x, 120));
    float lower = (float)(ratio.over / ratio.under);
    return isnan(x) ? x : x < 0 ? lower : 1 - lower;
}

static ALWAYS_INLINE float silu_of(float x) {
    double size = size_up_to(x, 120);
    return gated(x, size, lower_sigmoid(size));
}

static ALWAYS_INLINE float gelu_of(float x) {
    double size = size_up_to(x, 15);
    return gated(x, size, normal_tail(size));
}
