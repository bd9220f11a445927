/* For templates of real floats: the steps of an exponential, as arithmetic that vectorises. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include "kernels/formula/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
enum { HAS_FUSED_STEP = true };
#else
enum { HAS_FUSED_STEP = false };
#endif

/* HEADROOM        is added to an exponent and taken off last, so that a subnormal result rounds once
 * DECAY_LIMIT     exp(-x) is zero beyond it, even times x
 * ln2_high, _low  ln 2 in two pieces, of which the first times an exponent is exact
 * expm1_fit       (exp(x) - 1 - x) / x^2 for |x| < 0.35 */
#ifdef ELEM_float64
typedef int64_t NumberBits;
enum { FRACTION_BITS = DBL_MANT_DIG - 1, BIAS = DBL_MAX_EXP - 1, HEADROOM = 128, DECAY_LIMIT = 760 };
static const number ln2_high = 0x1.62e42fefa38p-1, ln2_low = 0x1.ef35793c7673p-45;
static const number expm1_fit[] = {1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800,
                                   1. / 362880,     1. / 40320,     1. / 5040,     1. / 720,
                                   1. / 120,        1. / 24,        1. / 6,        1. / 2};
#else
typedef int32_t NumberBits;
enum { FRACTION_BITS = FLT_MANT_DIG - 1, BIAS = FLT_MAX_EXP - 1, HEADROOM = 64, DECAY_LIMIT = 120 };
static const number ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;
static const number expm1_fit[] = {0.00138131599F, 0.00836941134F, 0.041668456F, 0.166665152F, 0.49999994F};
#endif

typedef union {
    number value;
    NumberBits bits;
} Encoding;

/* a * b + c, in one step where the processor has one. */
static ALWAYS_INLINE number fused(number a, number b, number c) {
    return HAS_FUSED_STEP ? IN_PRECISION(fma)(a, b, c) : a * b + c;
}

/* The coefficients start with that of the highest power. */
static ALWAYS_INLINE number polynomial(const number *coefficients, int count, number x) {
    number sum = coefficients[0];
#pragma GCC unroll 12
    for (int i = 1; i < count; i++)
        sum = fused(sum, x, coefficients[i]);
    return sum;
}

/* min(|x|, most), or `most` for NaN. Comparing 32 bits takes one instruction; floats take several blends. */
static ALWAYS_INLINE number size_up_to(number x, number most) {
    if (sizeof(number) > sizeof(int32_t))
        return abs_of(x) < most ? abs_of(x) : most;
    NumberBits size = (Encoding){abs_of(x)}.bits, limit = (Encoding){most}.bits;
    return (Encoding){.bits = size < limit ? size : limit}.value;
}

/* Else 0. */
static ALWAYS_INLINE number nan_if_infinite(number x) {
    return x * 0;
}

static ALWAYS_INLINE number two_to(int exponent) {
    return (Encoding){.bits = (NumberBits)(BIAS + exponent) << FRACTION_BITS}.value;
}

static ALWAYS_INLINE number small_expm1(number x) {
    return fused(polynomial(expm1_fit, G_N_ELEMENTS(expm1_fit), x), x * x, x);
}

/* The power of two that is nearest to an exponential. */
typedef struct {
    number exponent;
    number scaled; /* the power times 2^shift, which must be a normal number */
} Power;

static ALWAYS_INLINE Power power_near_exp(number x, number shift) {
    /* A sum with it ends in the bits of a biased exponent. */
    const number rounder = 3 * two_to(FRACTION_BITS - 1) + BIAS + shift;
    number sum = fused(x, (number)M_LOG2E, rounder);
    NumberBits field = (Encoding){sum}.bits & (2 * BIAS + 1);
    return (Power){sum - rounder, (Encoding){.bits = field << FRACTION_BITS}.value};
}

/* exp(x) * 2^shift */
static ALWAYS_INLINE number scaled_exp(number x, number shift) {
    Power power = power_near_exp(x, shift);
    number rest = fused(power.exponent, -ln2_low, fused(power.exponent, -ln2_high, x));
    return fused(small_expm1(rest), power.scaled, power.scaled);
}
