/* For convert_tmpl.c: floats to an integer dtype, truncating and saturating, with NaN giving 0. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include <math.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { SATURATE_CHUNK = 64 };

#ifdef ELEM_IS_SIGNED
#define HIGHEST ((elem)(UINT64_MAX >> (65 - 8 * ELEM_BYTES)))
#else
#define HIGHEST ((elem)UINT64_MAX)
#endif
#define LOWEST ((elem)~HIGHEST)

/* HIGHEST may round up as a double, but only to the first value that is out of range. */
static ALWAYS_INLINE elem saturate(double value) {
    double above_lowest = isnan(value) ? 0 : value > (double)LOWEST ? value : (double)LOWEST;
    return above_lowest >= (double)HIGHEST ? HIGHEST : (elem)above_lowest;
}

static ALWAYS_INLINE double value_at(const void *from, int64_t index, bool from_double) {
    return from_double ? ((const double *)from)[index] : ((const float *)from)[index];
}

#ifdef __AVX2__
/* False unless int32 can hold every value. The instruction gives the lowest integer for any other. */
static ALWAYS_INLINE bool truncate_chunk(int32_t *wholes, const void *from, bool from_double) {
    __m256i lowest = _mm256_setzero_si256();
#pragma GCC unroll 8
    for (int i = 0; i < SATURATE_CHUNK; i += 8) {
        const double *wide = (const double *)from + (from_double ? i : 0);
        __m256i next = from_double ? _mm256_set_m128i(_mm256_cvttpd_epi32(_mm256_loadu_pd(wide + 4)),
                                                      _mm256_cvttpd_epi32(_mm256_loadu_pd(wide)))
                                   : _mm256_cvttps_epi32(_mm256_loadu_ps((const float *)from + i));
        _mm256_storeu_si256((__m256i *)(wholes + i), next);
        lowest = _mm256_min_epi32(lowest, next);
    }
    return !_mm256_movemask_epi8(_mm256_cmpeq_epi32(lowest, _mm256_set1_epi32(INT32_MIN)));
}
#else
/* False unless int32 can hold every value. */
static ALWAYS_INLINE bool truncate_chunk(int32_t *wholes, const void *from, bool from_double) {
    int outside = 0;
    for (int i = 0; i < SATURATE_CHUNK; i++)
        outside |= !(fabs(value_at(from, i, from_double)) < 0x1p31);
    for (int i = 0; !outside && i < SATURATE_CHUNK; i++)
        wholes[i] = (int32_t)value_at(from, i, from_double);
    return !outside;
}
#endif

#if defined(__AVX2__) && ELEM_BYTES < 4
/* gcc does not find the saturating packs. Each works within the halves of a register, which are then put in order. */
static ALWAYS_INLINE __m256i pack_to_16_bits(const __m256i *from) {
    return _mm256_permute4x64_epi64(ELEM_DTYPE == DTYPE_UINT16 ? _mm256_packus_epi32(from[0], from[1])
                                                               : _mm256_packs_epi32(from[0], from[1]),
                                    0xd8);
}

static ALWAYS_INLINE __m256i pack_to_8_bits(const __m256i *from) {
    __m256i first = pack_to_16_bits(from), second = pack_to_16_bits(from + 2);
    return _mm256_permute4x64_epi64(
        ELEM_DTYPE == DTYPE_UINT8 ? _mm256_packus_epi16(first, second) : _mm256_packs_epi16(first, second), 0xd8);
}

static ALWAYS_INLINE void clamp_chunk(elem *restrict to, const int32_t *wholes) {
    for (int i = 0; i < SATURATE_CHUNK; i += (int)sizeof(__m256i) / ELEM_BYTES) {
        const __m256i *from = (const __m256i *)(wholes + i);
        _mm256_storeu_si256((__m256i *)(to + i), ELEM_BYTES == 1 ? pack_to_8_bits(from) : pack_to_16_bits(from));
    }
}
#else
static ALWAYS_INLINE void clamp_chunk(elem *restrict to, const int32_t *wholes) {
    const int32_t lowest = (int32_t)MAX((int64_t)LOWEST, INT32_MIN),
                  highest = (int32_t)MIN((uint64_t)HIGHEST, INT32_MAX);
    for (int i = 0; i < SATURATE_CHUNK; i++) {
        int32_t above_lowest = MAX(wholes[i], lowest);
        to[i] = (elem)MIN(above_lowest, highest);
    }
}
#endif

/* Every instruction set converts vectors to int32, which serves all but NaN and huge values. */
static ALWAYS_INLINE void saturate_all(elem *restrict to, const char *restrict from, int64_t count, bool from_double) {
    const int64_t size = from_double ? sizeof(double) : sizeof(float);
    for (int64_t first = 0; first < count; first += SATURATE_CHUNK) {
        _Alignas(VECTOR_BYTES) int32_t buffer[SATURATE_CHUNK];
        int32_t *wholes = ELEM_DTYPE == DTYPE_INT32 ? (int32_t *)(to + first) : buffer;
        if (count - first < SATURATE_CHUNK || !truncate_chunk(wholes, from + first * size, from_double))
            for (int64_t i = first; i < MIN(count, first + SATURATE_CHUNK); i++)
                to[i] = saturate(value_at(from, i, from_double));
        else if (wholes == buffer)
            clamp_chunk(to + first, wholes);
    }
}
