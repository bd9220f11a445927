/* For product_tmpl.c: loads and stores at the ragged end of a row. */
#pragma once

#include "kernels/vector.h"

#ifdef __AVX512F__
#include <immintrin.h>

enum { HAS_MASKED_MOVES = true };

static ALWAYS_INLINE __mmask64 bytes_of(int64_t count) {
    return (UINT64_C(1) << count * (int64_t)sizeof(component)) - 1;
}

static ALWAYS_INLINE Vector load_few(const component *from, int64_t count) {
    return (Vector)_mm512_maskz_loadu_epi8(bytes_of(count), from);
}

static ALWAYS_INLINE void store_few(component *to, Vector value, int64_t count) {
    _mm512_mask_storeu_epi8(to, bytes_of(count), (__m512i)value);
}

/* Leaves a whole vector: `to` has zeros after the `count`. */
static ALWAYS_INLINE void pad_few(component *to, const component *from, int64_t count) {
    *(Vector *)to = load_few(from, count);
}
#else
enum { HAS_MASKED_MOVES = false };

/* In moves of fixed sizes, which cost less than a call of memcpy. */
static ALWAYS_INLINE void copy_few(component *to, const component *from, int64_t count) {
#pragma GCC unroll 8
    for (int piece = LANES / 2; piece > 0; piece /= 2) {
        if (count & piece) {
            memcpy(to, from, piece * sizeof(component));
            to += piece;
            from += piece;
        }
    }
}

static ALWAYS_INLINE Vector load_few(const component *from, int64_t count) {
    Vector value = {0};
    copy_few((component *)&value, from, count);
    return value;
}

static ALWAYS_INLINE void store_few(component *to, Vector value, int64_t count) {
    copy_few(to, (const component *)&value, count);
}

static ALWAYS_INLINE void pad_few(component *to, const component *from, int64_t count) {
    *(Vector *)to = (Vector){0};
    copy_few(to, from, count);
}
#endif

/* Zeros follow, if `count` does not fill a vector. */
static ALWAYS_INLINE Vector load(const component *from, int64_t count) {
    if (count >= LANES)
        return *(const Unaligned *)from;
    return load_few(from, count);
}

static ALWAYS_INLINE void store(component *to, Vector value, int64_t count, bool accumulates) {
    if (accumulates)
        value += load(to, count);
    if (count >= LANES)
        *(Unaligned *)to = value;
    else
        store_few(to, value, count);
}
