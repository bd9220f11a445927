/* For templates: turns a function of one element into a vector loop. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "ops/engines/formula/chunks.h"
#include "ops/engines/formula/number.h"

/* A primitive, as a function of `arity` numbers; only that member of the union is set. */
typedef struct {
    int arity;
    union {
        number (*unary)(number);
        number (*binary)(number, number);
        number (*ternary)(number, number, number);
    };
} Function;

typedef struct {
    bool apply;
    number of[MAX_ARITY];
} Scales;

static ALWAYS_INLINE void compute(Function function, const Scales *scales, number *restrict to, const number *x,
                                  const number *y, const number *z, int64_t i) {
    number first = scales->apply ? scales->of[0] * x[i] : x[i];
    if (function.arity == 1) {
        to[i] = function.unary(first);
        return;
    }
    number second = scales->apply ? scales->of[1] * y[i] : y[i];
    if (function.arity == 2)
        to[i] = function.binary(first, second);
    else
        to[i] = function.ternary(first, second, scales->apply ? scales->of[2] * z[i] : z[i]);
}

#ifdef ELEM_IS_HALF
#ifdef ELEM_bfloat16
#define widen_chunk bfloat16_widen_pairs

/* The result is in the upper half. A NaN needs no care: it comes from a bfloat16 or is the default one, so its lower
 * half is zero and nothing carries. */
static ALWAYS_INLINE uint32_t round_to_upper_half(float value) {
    uint32_t bits = float_to_bits(value);
    return bits + 0x7fffU + ((bits >> 16) & 1U);
}

/* It restores the order of the pairs. */
static ALWAYS_INLINE void narrow_chunk(elem *restrict to, const float *restrict from) {
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK / 2; i++)
        ((HalfPair *)to)[i] =
            round_to_upper_half(from[i]) >> 16 | (round_to_upper_half(from[i + HALF_CHUNK / 2]) & 0xffff0000U);
}
#else
#define widen_chunk float16_widen_chunk
#define narrow_chunk float16_narrow_chunk
#endif

static ALWAYS_INLINE void compute_chunk(Function function, const Scales *scales, elem *restrict to, const elem *x,
                                        const elem *y, const elem *z, int length) {
#pragma GCC unroll 2
    for (int at = 0; at < length; at += HALF_CHUNK) {
        float wide_x[HALF_CHUNK], wide_y[HALF_CHUNK], wide_z[HALF_CHUNK], result[HALF_CHUNK];
        widen_chunk(wide_x, x + at);
        widen_chunk(wide_y, y + at);
        widen_chunk(wide_z, z + at);
#pragma omp simd
        for (int i = 0; i < HALF_CHUNK; i++)
            compute(function, scales, result, wide_x, wide_y, wide_z, i);
        narrow_chunk(to + at, result);
    }
}

static ALWAYS_INLINE void compute_few(Function function, const Scales *scales, elem *restrict to, Source x, Source y,
                                      Source z, int64_t count) {
    elem padded[MAX_ARITY][SHORT_CHUNK] = {{0}}, result[SHORT_CHUNK];
    size_t bytes = (size_t)count * sizeof(elem);
    compute_chunk(function, scales, result, memcpy(padded[0], x.data, bytes), memcpy(padded[1], y.data, bytes),
                  memcpy(padded[2], z.data, bytes), SHORT_CHUNK);
    memcpy(to, result, bytes);
}
#else
static ALWAYS_INLINE void compute_chunk(Function function, const Scales *scales, elem *restrict to, const elem *x,
                                        const elem *y, const elem *z, int length) {
#pragma omp simd
    for (int i = 0; i < length; i++)
        compute(function, scales, to, x, y, z, i);
}

static ALWAYS_INLINE void compute_few(Function function, const Scales *scales, elem *restrict to, Source x, Source y,
                                      Source z, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        compute(function, scales, to, x.data, y.data, z.data, i);
}
#endif

static ALWAYS_INLINE void compute_all(Function function, const Scales *scales, elem *restrict to, Source x, Source y,
                                      Source z, int64_t count) {
    if (count < SHORT_CHUNK) {
        compute_few(function, scales, to, x, y, z, count);
        return;
    }
    int64_t next = 0;
    for (; next + CHUNK <= count; next += CHUNK)
        compute_chunk(function, scales, to + next, source_at(x, next), source_at(y, next), source_at(z, next), CHUNK);
    for (; next < count; next += SHORT_CHUNK) {
        int64_t at = MIN(next, count - SHORT_CHUNK);
        compute_chunk(function, scales, to + at, source_at(x, at), source_at(y, at), source_at(z, at), SHORT_CHUNK);
    }
}

/* An argument beyond the arity repeats the last, and its loads are optimised away. */
static ALWAYS_INLINE void compute_rows(Function function, const Scales *scales, char *restrict to,
                                       const Arguments *restrict arguments, int64_t count) {
    const int arity = function.arity;
    elem copies[MAX_ARITY][CHUNK];
    for (int64_t row = 0; row < rows_to_walk(arguments, arity); row++) {
        Source x = source_of(arguments, arity, 0, row, copies[0]);
        Source y = arity < 2 ? x : source_of(arguments, arity, 1, row, copies[1]);
        Source z = arity < 3 ? y : source_of(arguments, arity, 2, row, copies[2]);
        compute_all(function, scales, (elem *)(to + row * arguments->to_pitch), x, y, z, count);
    }
}

/* The body of a PrimitiveLoop. */
static ALWAYS_INLINE void apply(Function function, void *restrict to, const Arguments *arguments, int64_t count) {
    const number *scale = arguments->scales;
    const int second = MIN(1, function.arity - 1), third = function.arity - 1;
    if (NUMBER_IS_REAL_FLOAT && scale)
        compute_rows(function, &(Scales){true, {scale[0], scale[second], scale[third]}}, to, arguments, count);
    else
        compute_rows(function, &(Scales){.apply = false}, to, arguments, count);
}
