/* For templates of float, complex and unsigned dtypes: one register of components. */
#pragma once

#include "ops/kernel_tmpl.h"

#include <string.h>

#if defined(__FMA__) && VECTOR_BYTES == 32 && !defined(ELEM_IS_UNSIGNED)
#define FUSED_AVX
#include <immintrin.h>
#endif

#if defined(ELEM_float32) || defined(ELEM_complex64)
#define SINGLE_PRECISION
#endif

typedef component Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
enum { LANES = VECTOR_BYTES / sizeof(component) };

static ALWAYS_INLINE Vector splat(component value) {
    return value - (Vector){0};
}

/* a * b + c */
static ALWAYS_INLINE Vector multiply_add(Vector a, Vector b, Vector c) {
#if defined(FUSED_AVX) && defined(SINGLE_PRECISION)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(FUSED_AVX)
    return _mm256_fmadd_pd(a, b, c);
#else
    return a * b + c;
#endif
}

typedef component Vector128 __attribute__((vector_size(16)));

/* The first step in summing the lanes: the sum of the register's 128-bit pieces. */
static ALWAYS_INLINE Vector128 sum_pieces(Vector value) {
    Vector128 pieces[VECTOR_BYTES / sizeof(Vector128)];
    memcpy(pieces, &value, sizeof value);
    for (size_t i = 1; i < G_N_ELEMENTS(pieces); i++)
        pieces[0] += pieces[i];
    return pieces[0];
}
