/* For templates: converts 16-bit floats a chunk at a time, in ways that compilers do not find by themselves.
 * Floats must be stored in vectors as wide as those that will load them, or each load waits some twenty cycles. */
#pragma once

#include "core/half.h"

#ifdef __F16C__
#include <immintrin.h>
#endif

enum { HALF_CHUNK = 16 };

static inline float float16_widen_one(uint16_t half) {
#ifdef __F16C__
    return _cvtsh_ss(half);
#else
    return float16_to_float(half);
#endif
}

static inline void float16_widen_chunk(float *restrict to, const uint16_t *restrict from) {
#if defined(__AVX512F__)
    _mm512_storeu_ps(to, _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)from)));
#elif defined(__F16C__)
    for (int i = 0; i < HALF_CHUNK; i += 8)
        _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(from + i))));
#else
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK; i++)
        to[i] = float16_to_float(from[i]);
#endif
}

static inline void float16_narrow_chunk(uint16_t *restrict to, const float *restrict from) {
#if defined(__AVX512F__)
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtps_ph(_mm512_loadu_ps(from), _MM_FROUND_TO_NEAREST_INT));
#elif defined(__F16C__)
    for (int i = 0; i < HALF_CHUNK; i += 8)
        _mm_storeu_si128((__m128i *)(to + i), _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
#else
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK; i++)
        to[i] = float16_from_float(from[i]);
#endif
}

/* In two loops, since gcc would narrow the test for NaN and both of its outcomes separately. */
static inline void bfloat16_narrow_chunk(uint16_t *restrict to, const float *restrict from) {
    uint32_t rounded[HALF_CHUNK];
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK; i++)
        rounded[i] = round_to_bfloat16(from[i]);
#pragma omp simd
    for (int i = 0; i < HALF_CHUNK; i++)
        to[i] = (uint16_t)(rounded[i] >> 16);
}

typedef uint32_t __attribute__((may_alias, aligned(2))) HalfPair;

/* Even elements first, then odd ones, which needs no shuffle. */
static inline void bfloat16_widen_pairs(float *restrict to, const uint16_t *restrict from, int length) {
#pragma omp simd
    for (int i = 0; i < length / 2; i++) {
        to[i] = float_from_bits(((const HalfPair *)from)[i] << 16);
        to[i + length / 2] = float_from_bits(((const HalfPair *)from)[i] & 0xffff0000U);
    }
}
