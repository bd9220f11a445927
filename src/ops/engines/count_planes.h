/* For count_patterns_tmpl.c, with AVX-512: counts bytes without touching a counter for each, in half the time.
 *
 * 512 bytes become eight planes, each holding one bit of every byte. Four planes give sixteen masks, one for each value
 * of that half of a byte, and a byte's count is the number of bits that the masks of its two halves share. */
#pragma once

#include "ops/kernel_tmpl.h"

#include "platform/isa.h"

#include <immintrin.h>

#define WITH_POPCOUNT __attribute__((target("avx512vpopcntdq")))

typedef uint64_t Bits __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t UnalignedBits __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

enum {
    PLANES = 8,
    HALF_VALUES = 16,
    GROUP_BYTES = PLANES * sizeof(Bits),
    GROUPS = 8, /* whose masks are made before any is counted */
    PLANES_STEP = GROUPS * GROUP_BYTES,
};

/* Transposes the 8 by 8 bits that eight vectors have at each byte, by swapping ever smaller corners. */
static ALWAYS_INLINE void split_into_planes(Bits planes[PLANES], const uint8_t *x) {
    for (int i = 0; i < PLANES; i++)
        planes[i] = ((const UnalignedBits *)x)[i];
#pragma GCC unroll 3
    for (int side = PLANES / 2; side > 0; side /= 2) {
        const uint64_t lower = UINT64_MAX / ((1U << side) + 1); /* `side` ones, `side` zeros, and so on */
#pragma GCC unroll 8
        for (int i = 0; i < PLANES; i++) {
            if (i & side)
                continue;
            Bits first = planes[i], second = planes[i + side];
            planes[i] = (first & lower) | (second << side & ~lower);
            planes[i + side] = (first >> side & lower) | (second & ~lower);
        }
    }
}

static ALWAYS_INLINE Bits where_bit_matches(const Bits *planes, int value, int bit) {
    return value >> bit & 1 ? planes[bit] : ~planes[bit];
}

static ALWAYS_INLINE void make_masks(Bits masks[HALF_VALUES], const Bits *planes) {
#pragma GCC unroll 16
    for (int value = 0; value < HALF_VALUES; value++)
        masks[value] = (where_bit_matches(planes, value, 0) & where_bit_matches(planes, value, 1)) &
                       (where_bit_matches(planes, value, 2) & where_bit_matches(planes, value, 3));
}

WITH_POPCOUNT static ALWAYS_INLINE void count_step(Bits sums[HALF_VALUES][HALF_VALUES], const uint8_t *x) {
    Bits lows[GROUPS][HALF_VALUES], highs[GROUPS][HALF_VALUES];
    for (int64_t group = 0; group < GROUPS; group++) {
        Bits planes[PLANES];
        split_into_planes(planes, x + group * GROUP_BYTES);
        make_masks(lows[group], planes);
        make_masks(highs[group], planes + PLANES / 2);
    }
    for (int64_t high = 0; high < HALF_VALUES; high++) {
        for (int64_t byte = 0; byte < PLANES_STEP / HALF_VALUES; byte += sizeof(Bits))
            __builtin_prefetch(x + PLANES_STEP + high * (PLANES_STEP / HALF_VALUES) + byte);
#pragma GCC unroll 2
        for (int low = 0; low < HALF_VALUES; low++)
#pragma GCC unroll 8
            for (int group = 0; group < GROUPS; group++)
                sums[high][low] += (Bits)_mm512_popcnt_epi64((__m512i)(highs[group][high] & lows[group][low]));
    }
}

WITH_POPCOUNT static void count_steps(uint32_t *table, const uint8_t *x, int64_t steps) {
    Bits sums[HALF_VALUES][HALF_VALUES] = {0};
    for (int64_t step = 0; step < steps; step++)
        count_step(sums, x + step * PLANES_STEP);
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        table[byte] += (uint32_t)_mm512_reduce_add_epi64((__m512i)sums[byte / HALF_VALUES][byte % HALF_VALUES]);
}

/* Adds the first bytes to the table, and returns how many. */
static int64_t count_by_planes(uint32_t *table, const uint8_t *x, int64_t count) {
    int64_t steps = isa_avx512_counts_bits() ? count / PLANES_STEP : 0;
    if (steps > 0)
        count_steps(table, x, steps);
    return steps * PLANES_STEP;
}
