/* For function_tmpl.c: gelu of a float32, within 3 ulp even in the far negative tail.
 *
 * With t = |x| and u = t / (t + 2), gelu(x) = max(x, 0) - u * exp(u * bend(u) - t^2 / 2), where bend is a minimax fit.
 * A chunk goes through several short loops, since one chain of dependent steps would leave the processor waiting. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "core/half.h"
#include "ops/engines/formula/fused.h"
#include "ops/engines/formula/primitive.h"

#include <math.h>

enum {
    GELU_CHUNK = 32,
    GELU_LIMIT = 15,    /* beyond it, every result has reached its float32 limit */
    GELU_HEADROOM = 64, /* added to each exponent, so that a subnormal result rounds once */
};

/* The coefficients start with that of the highest power. */
static ALWAYS_INLINE float polynomial(const float *coefficients, int count, float x) {
    float sum = coefficients[0];
#pragma GCC unroll 10
    for (int i = 1; i < count; i++)
        sum = fused(sum, x, coefficients[i]);
    return sum;
}

static ALWAYS_INLINE float bend(float u) {
    static const float fit[] = {0.184224144F,  -0.529826105F, 0.48228839F,    -0.1916987F,  0.0745045841F,
                                0.0942720026F, 0.0303651039F, -0.0981340259F, -0.36911729F, -0.595766485F};
    return polynomial(fit, G_N_ELEMENTS(fit), u);
}

/* For |x| < 0.35. */
static ALWAYS_INLINE float small_expm1(float x) {
    static const float fit[] = {0.00138131599F, 0.00836941134F, 0.041668456F, 0.166665152F, 0.49999994F};
    return fused(polynomial(fit, G_N_ELEMENTS(fit), x), x * x, x);
}

/* Splits exp(u * bent - t^2 / 2) into `power` and exp of the small number that it returns. Both t^2 and ln 2 are taken
 * in two pieces, so that the large terms cancel exactly. */
static ALWAYS_INLINE float split_exponent(float t, float u, float bent, float *power) {
    const float rounder = 0x1.8p23F + 127 + GELU_HEADROOM; /* a sum with it ends in the bits of a biased exponent */
    const float ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;
    float t_high = float_from_bits(float_to_bits(t) & 0xfffff000U);
    float high = t_high * t_high * -0.5F, low = (t_high - t) * (t + t_high) * 0.5F;
    float sum = fused(fused(bent, u, high + low), (float)M_LOG2E, rounder), twos = sum - rounder;
    *power = float_from_bits(float_to_bits(sum) << 23);
    return fused(bent, u, fused(twos, -ln2_high, high)) + fused(twos, -ln2_low, low);
}

/* It passes NaN on and keeps a zero's sign. */
static ALWAYS_INLINE void gelu_chunk(float *restrict to, const float *restrict x, float scale) {
    float t[GELU_CHUNK], u[GELU_CHUNK], bent[GELU_CHUNK], rest[GELU_CHUNK], power[GELU_CHUNK];
    for (int i = 0; i < GELU_CHUNK; i++) {
        t[i] = size_up_to(scale * x[i], GELU_LIMIT);
        u[i] = t[i] / (t[i] + 2);
    }
    for (int i = 0; i < GELU_CHUNK; i++)
        bent[i] = bend(u[i]);
    for (int i = 0; i < GELU_CHUNK; i++)
        rest[i] = split_exponent(t[i], u[i], bent[i], &power[i]);
    for (int i = 0; i < GELU_CHUNK; i++) {
        float value = scale * x[i], tail = fused(u[i], small_expm1(rest[i]), u[i]) * power[i];
        to[i] = copysignf(fused(tail, -ldexpf(1, -GELU_HEADROOM), value < 0 ? 0 : value), value);
    }
}

static void gelu_loop(void *restrict to, const Arguments *arguments, int64_t count) {
    const float *x = arguments->of[0], scale = arguments->scales ? *(const float *)arguments->scales : 1;
    int64_t done = 0;
    for (; done + GELU_CHUNK <= count; done += GELU_CHUNK)
        gelu_chunk((float *)to + done, x + done, scale);
    if (done == count)
        return;
    float padded[GELU_CHUNK] = {0}, results[GELU_CHUNK];
    size_t bytes = (size_t)(count - done) * sizeof(float);
    gelu_chunk(results, memcpy(padded, x + done, bytes), scale);
    memcpy((float *)to + done, results, bytes);
}
