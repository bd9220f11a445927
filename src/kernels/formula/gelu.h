/* For function_tmpl.c: gelu of a float32, within 3 ulp even in the far negative tail.
 *
 * With t = |x| and u = t / (t + 2), gelu(x) = max(x, 0) - u * exp(u * bend(u) - t^2 / 2), where bend is a minimax fit.
 * A chunk goes through several short loops, since one chain of dependent steps would leave the processor waiting. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include "core/half.h"
#include "kernels/formula/exponential.h"
#include "kernels/formula/primitive.h"

#include <math.h>

enum {
    GELU_CHUNK = 256,
    GELU_LIMIT = 15, /* beyond it, every result has reached its float32 limit */
};

static ALWAYS_INLINE float bend(float u) {
    static const float fit[] = {0.184224144F,  -0.529826105F, 0.48228839F,    -0.1916987F,  0.0745045841F,
                                0.0942720026F, 0.0303651039F, -0.0981340259F, -0.36911729F, -0.595766485F};
    return polynomial(fit, G_N_ELEMENTS(fit), u);
}

typedef struct {
    float high, low;
} Pieces;

/* -t^2 / 2, with nothing lost to rounding. */
static ALWAYS_INLINE Pieces gaussian_exponent(float t) {
    float t_high = HAS_FUSED_STEP ? t : float_from_bits(float_to_bits(t) & 0xfffff000U);
    float half = t_high * -0.5F, high = half * t_high;
    return (Pieces){high, HAS_FUSED_STEP ? fmaf(half, t, -high) : (t_high - t) * (t + t_high) * 0.5F};
}

/* Splits exp(u * bent - t^2 / 2) into `power` and exp of the small number that it returns. Both t^2 and ln 2 are taken
 * in two pieces, so that the large terms cancel exactly. */
static ALWAYS_INLINE float split_exponent(float t, float u, float bent, float *power) {
    Pieces square = gaussian_exponent(t);
    Power near = power_near_exp(fused(bent, u, HAS_FUSED_STEP ? square.high : square.high + square.low), HEADROOM);
    *power = near.scaled;
    return fused(bent, u, fused(near.exponent, -ln2_high, square.high)) + fused(near.exponent, -ln2_low, square.low);
}

/* It passes NaN on and keeps a zero's sign. */
static ALWAYS_INLINE void gelu_chunk(float *restrict to, const float *restrict x, float scale, int count) {
    float t[GELU_CHUNK], u[GELU_CHUNK], bent[GELU_CHUNK], rest[GELU_CHUNK], power[GELU_CHUNK];
    for (int i = 0; i < count; i++) {
        t[i] = size_up_to(scale * x[i], GELU_LIMIT);
        u[i] = t[i] / (t[i] + 2);
    }
    for (int i = 0; i < count; i++)
        bent[i] = bend(u[i]);
    for (int i = 0; i < count; i++)
        rest[i] = split_exponent(t[i], u[i], bent[i], &power[i]);
    for (int i = 0; i < count; i++) {
        float value = scale * x[i], tail = fused(u[i], small_expm1(rest[i]), u[i]) * power[i];
        to[i] = copysignf(fused(tail, -two_to(-HEADROOM), value < 0 ? nan_if_infinite(value) : value), value);
    }
}

#ifdef __AVX512F__
#include "kernels/formula/gelu_pieces.h"

static ALWAYS_INLINE __mmask16 first_lanes(int64_t count) {
    return (__mmask16)((1U << MIN(count, GELU_LANES)) - 1);
}

/* Rewrites the results that the pieces cannot give. Those short of the limit are packed together for gelu_chunk. */
static void mend_tail(float *restrict to, const float *restrict x, float scale, int count) {
    float tail[GELU_CHUNK + GELU_LANES], results[GELU_CHUNK + GELU_LANES];
    __mmask16 in_tail[GELU_CHUNK / GELU_LANES];
    int packed = 0;
    for (int at = 0; at < count; at += GELU_LANES) {
        __m512 value = scale * _mm512_maskz_loadu_ps(first_lanes(count - at), x + at);
        __mmask16 low = _mm512_cmp_ps_mask(value, _mm512_set1_ps(gelu_tail_start), _CMP_LT_OQ);
        __mmask16 lanes = _mm512_mask_cmp_ps_mask(low, value, _mm512_set1_ps(-GELU_LIMIT), _CMP_GT_OQ);
        _mm512_mask_storeu_ps(to + at, low, value * 0);
        _mm512_storeu_ps(tail + packed, _mm512_maskz_compress_ps(lanes, value));
        packed += __builtin_popcount(lanes);
        in_tail[at / GELU_LANES] = lanes;
    }
    _mm512_storeu_ps(tail + packed, _mm512_setzero_ps());
    gelu_chunk(results, tail, 1, (packed + GELU_LANES - 1) / GELU_LANES * GELU_LANES);
    for (int at = 0, done = 0; done < packed; at += GELU_LANES) {
        __mmask16 lanes = in_tail[at / GELU_LANES];
        _mm512_mask_storeu_ps(to + at, lanes, _mm512_maskz_expandloadu_ps(lanes, results + done));
        done += __builtin_popcount(lanes);
    }
}

/* The pieces take a third of the time. */
static ALWAYS_INLINE void quick_gelu_chunk(float *restrict to, const float *restrict x, float scale, int count) {
    __m512 lowest = _mm512_setzero_ps();
    int at = 0;
    for (; at + GELU_LANES <= count; at += GELU_LANES) {
        __m512 value = scale * _mm512_loadu_ps(x + at);
        _mm512_storeu_ps(to + at, gelu_by_pieces(value));
        lowest = _mm512_min_ps(value, lowest); /* in this order it passes over NaN */
    }
    if (at < count) {
        __m512 value = scale * _mm512_maskz_loadu_ps(first_lanes(count - at), x + at);
        _mm512_mask_storeu_ps(to + at, first_lanes(count - at), gelu_by_pieces(value));
        lowest = _mm512_min_ps(value, lowest);
    }
    if (_mm512_cmp_ps_mask(lowest, _mm512_set1_ps(gelu_tail_start), _CMP_LT_OQ))
        mend_tail(to, x, scale, count);
}
#else
#define quick_gelu_chunk gelu_chunk
#endif

static void gelu_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const float *x = arguments->of[0], scale = arguments->scales ? *(const float *)arguments->scales : 1;
    for (int64_t done = 0; done < count; done += GELU_CHUNK)
        quick_gelu_chunk((float *)to + done, x + done, scale, (int)MIN(GELU_CHUNK, count - done));
}
