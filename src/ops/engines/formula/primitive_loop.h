/* For templates: turns a function of one element into a vector loop. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "ops/engines/formula/number.h"
#include "ops/engines/formula/primitive.h"
#include "ops/engines/half_chunk.h"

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
typedef uint32_t __attribute__((may_alias, aligned(2))) Pair;

/* Even elements first, then odd ones, which needs no shuffle. narrow_chunk restores the order. */
static ALWAYS_INLINE void widen_chunk(float *restrict to, const elem *restrict from) {
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK / 2; i++) {
        to[i] = float_from_bits(((const Pair *)from)[i] << 16);
        to[i + HALF_CHUNK / 2] = float_from_bits(((const Pair *)from)[i] & 0xffff0000U);
    }
}

/* The result is in the upper half. A NaN needs no care: it comes from a bfloat16 or is the default one, so its lower
 * half is zero and nothing carries. */
static ALWAYS_INLINE uint32_t round_to_upper_half(float value) {
    uint32_t bits = float_to_bits(value);
    return bits + 0x7fffU + ((bits >> 16) & 1U);
}

static ALWAYS_INLINE void narrow_chunk(elem *restrict to, const float *restrict from) {
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK / 2; i++)
        ((Pair *)to)[i] =
            round_to_upper_half(from[i]) >> 16 | (round_to_upper_half(from[i + HALF_CHUNK / 2]) & 0xffff0000U);
}
#else
#define widen_chunk float16_widen_chunk
#define narrow_chunk float16_narrow_chunk
#endif

static ALWAYS_INLINE void compute_chunk(Function function, const Scales *scales, elem *restrict to, const elem *x,
                                        const elem *y, const elem *z) {
    float wide_x[HALF_CHUNK], wide_y[HALF_CHUNK], wide_z[HALF_CHUNK], result[HALF_CHUNK];
    widen_chunk(wide_x, x);
    widen_chunk(wide_y, y);
    widen_chunk(wide_z, z);
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK; i++)
        compute(function, scales, result, wide_x, wide_y, wide_z, i);
    narrow_chunk(to, result);
}

static ALWAYS_INLINE void compute_all(Function function, const Scales *scales, elem *restrict to, const elem *x,
                                      const elem *y, const elem *z, int64_t count) {
    int64_t i = 0;
    for (; i + HALF_CHUNK <= count; i += HALF_CHUNK)
        compute_chunk(function, scales, to + i, x + i, y + i, z + i);
    if (i == count)
        return;
    elem rest[MAX_ARITY][HALF_CHUNK] = {{0}}, result[HALF_CHUNK];
    size_t bytes = (size_t)(count - i) * sizeof(elem);
    compute_chunk(function, scales, result, memcpy(rest[0], x + i, bytes), memcpy(rest[1], y + i, bytes),
                  memcpy(rest[2], z + i, bytes));
    memcpy(to + i, result, bytes);
}
#else
static ALWAYS_INLINE void compute_all(Function function, const Scales *scales, elem *restrict to, const elem *x,
                                      const elem *y, const elem *z, int64_t count) {
#ifdef ELEM_IS_FLOAT
#pragma GCC unroll 4
#endif
    for (int64_t i = 0; i < count; i++)
        compute(function, scales, to, x, y, z, i);
}
#endif

/* The body of a PrimitiveLoop. An argument beyond the arity repeats the last, and its loads are optimised away. */
static ALWAYS_INLINE void apply(Function function, void *restrict to, const void *const *arguments, const void *scales,
                                int64_t count) {
    int second = MIN(1, function.arity - 1), third = function.arity - 1;
    const elem *x = arguments[0], *y = arguments[second], *z = arguments[third];
    const number *scale = scales;
    if (NUMBER_IS_REAL_FLOAT && scale)
        compute_all(function, &(Scales){true, {scale[0], scale[second], scale[third]}}, to, x, y, z, count);
    else
        compute_all(function, &(Scales){.apply = false}, to, x, y, z, count);
}
