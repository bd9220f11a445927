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

/* For -700 < x <= 0: a power of two times the [3/3] Pade approximant of what is left. */
static ALWAYS_INLINE Ratio exponential(double x) {
    const double rounder = 0x1.8p52 + 1023; /* a sum with it ends in the bits of a biased exponent */
    DoubleBits sum = {x * M_LOG2E + rounder}, power = {.bits = sum.bits << 52};
    double rest = x - (sum.value - rounder) * M_LN2, square = rest * rest;
    double even = 120 + 12 * square, odd = rest * (60 + square);
    return (Ratio){(even + odd) * power.value, even - odd};
}

/* The standard normal distribution's mass above t, for 0 <= t <= 15. The factor beside the exponential is a minimax
 * fit in relative error, so the far tail keeps its digits. */
static ALWAYS_INLINE Ratio normal_tail(double t) {
    double square = t * t;
    Ratio bell = exponential(square * -0.5);
    double over = (0.5 + t * 0.43858352058178357) +
                  square * ((0.1834224888245452 + t * 0.040688657894632184) + square * 0.004122215428829994);
    double under =
        (1.0 + t * 1.6750519037724858) + square * ((1.2033388849470872 + t * 0.4699582126048691) +
                                                   square * (0.10199758153249354 + t * 0.010332747501353335));
    return (Ratio){bell.over * over, bell.under * under};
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
