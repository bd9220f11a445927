/* For primitive_tmpl.c: functions that are quicker as arithmetic in the loop than as calls of the math library. They
 * keep their digits in the far tails, pass NaN on, and keep a zero's sign. */
#pragma once

#include "kernels/formula/exponential.h"
#include "kernels/formula/primitive_loop.h"

static ALWAYS_INLINE number sigmoid_of(number x) {
    number decay = scaled_exp(-size_up_to(x, DECAY_LIMIT), HEADROOM) * two_to(-HEADROOM);
    return (x < 0 ? decay : x >= 0 ? 1 : x) / (1 + decay);
}
static void sigmoid_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){1, .unary = sigmoid_of}, to, arguments, count);
}

static ALWAYS_INLINE number silu_of(number x) {
    number size = size_up_to(x, DECAY_LIMIT), raised = scaled_exp(-size, HEADROOM);
    return (x < 0 ? (nan_if_infinite(x) - size) * raised * two_to(-HEADROOM) : x) / fused(raised, two_to(-HEADROOM), 1);
}
static void silu_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){1, .unary = silu_of}, to, arguments, count);
}

#ifndef ELEM_float64
static ALWAYS_INLINE number exp_of(number x) {
    number limited = IN_PRECISION(copysign)(size_up_to(x, DECAY_LIMIT), x);
    number scaled = scaled_exp(limited, x < 0 ? HEADROOM : -HEADROOM);
    return scaled * (x < 0 ? two_to(-HEADROOM) : x >= 0 ? two_to(HEADROOM) : x);
}
#if defined(ELEM_float32) && defined(__AVX512F__)
/* The bits of exp_of in half its steps: one instruction scales by a power of two, even out of the normal range. */
static ALWAYS_INLINE __m512 exp_of_vector(__m512 x) {
    const __m512 limit = _mm512_set1_ps(DECAY_LIMIT), rounder = _mm512_set1_ps(3 * two_to(FRACTION_BITS - 1) + BIAS);
    x = _mm512_max_ps(-limit, _mm512_min_ps(limit, x)); /* each passes its second operand's NaN on */
    __m512 exponent = _mm512_fmadd_ps(x, _mm512_set1_ps((float)M_LOG2E), rounder) - rounder;
    __m512 rest = _mm512_fmadd_ps(exponent, _mm512_set1_ps(-ln2_high), x), fit = _mm512_set1_ps(expm1_fit[0]);
    rest = _mm512_fmadd_ps(exponent, _mm512_set1_ps(-ln2_low), rest);
    for (size_t i = 1; i < G_N_ELEMENTS(expm1_fit); i++)
        fit = _mm512_fmadd_ps(fit, rest, _mm512_set1_ps(expm1_fit[i]));
    return _mm512_scalef_ps(_mm512_fmadd_ps(fit, rest * rest, rest) + 1, exponent);
}
#endif
static void exp_loop(void *restrict to, const Arguments *arguments, int64_t count) {
#if defined(ELEM_float32) && defined(__AVX512F__)
    enum { LANES = 16 };
    if (count >= LANES) {
        const float *x = arguments->of[0], scale = arguments->scales ? *(const float *)arguments->scales : 1;
        for (int64_t next = 0; next + LANES < count; next += LANES)
            _mm512_storeu_ps((float *)to + next, exp_of_vector(scale * _mm512_loadu_ps(x + next)));
        _mm512_storeu_ps((float *)to + count - LANES, exp_of_vector(scale * _mm512_loadu_ps(x + count - LANES)));
        return;
    }
#endif
    apply((Function){1, .unary = exp_of}, to, arguments, count);
}

/* Minimax fits: of erf(x) / x - 1 in x^2 up to 1, and of -log(erfc(x)) in x - 1 up to 4, where erf rounds to 1. */
static ALWAYS_INLINE float erf_of(float x) {
    static const float near_fit[] = {7.85386146e-05F, -0.000801019371F, 0.00518832775F, -0.0268538129F,
                                     0.112835854F,    -0.37612626F,     0.128379166F};
    static const float far_fit[] = {-0.000185574143F, 0.00182616385F, -0.00989089254F, 0.0415006876F,
                                    0.84311831F,      2.6389668F,     1.84960556F};
    float size = size_up_to(x, 4), near = fused(x, polynomial(near_fit, G_N_ELEMENTS(near_fit), x * x), x);
    float far = 1 - scaled_exp(-polynomial(far_fit, G_N_ELEMENTS(far_fit), size - 1), 0);
    return fabsf(x) >= 1 ? copysignf(far, x) : near;
}
static void erf_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    apply((Function){1, .unary = erf_of}, to, arguments, count);
}
#endif
