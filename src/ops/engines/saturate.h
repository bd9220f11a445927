/* For convert_tmpl.c: floats to an integer dtype, truncating and saturating, with NaN giving 0. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "core/half.h"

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

/* Whether every value is below 2^31 in size. */
static ALWAYS_INLINE bool fits_int32(const void *from, int64_t first, bool from_double) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    for (int64_t i = 0; i < SATURATE_CHUNK; i++) {
        if (from_double)
            wide |= double_to_bits(0x1p31) - 1 - double_to_bits(fabs(((const double *)from)[first + i]));
        else
            narrow = MAX(narrow, float_to_bits(fabsf(((const float *)from)[first + i])));
    }
    return from_double ? wide >> 63 == 0 : narrow < float_to_bits(0x1p31F);
}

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
static ALWAYS_INLINE void saturate_all(elem *restrict to, const void *restrict from, int64_t count, bool from_double) {
    for (int64_t first = 0; first < count; first += SATURATE_CHUNK) {
        if (count - first < SATURATE_CHUNK || !fits_int32(from, first, from_double)) {
            for (int64_t i = first; i < MIN(count, first + SATURATE_CHUNK); i++)
                to[i] = saturate(value_at(from, i, from_double));
            continue;
        }
        _Alignas(VECTOR_BYTES) int32_t wholes[SATURATE_CHUNK];
        for (int64_t i = 0; i < SATURATE_CHUNK; i++)
            wholes[i] = (int32_t)value_at(from, first + i, from_double);
        clamp_chunk(to + first, wholes);
    }
}
