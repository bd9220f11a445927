/* For templates of float and complex dtypes: one register of components. */
#pragma once

#include "ops/kernel_tmpl.h"

#ifdef __FMA__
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
#if defined(__FMA__) && VECTOR_BYTES == 32 && defined(SINGLE_PRECISION)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__FMA__) && VECTOR_BYTES == 32
    return _mm256_fmadd_pd(a, b, c);
#else
    return a * b + c;
#endif
}
