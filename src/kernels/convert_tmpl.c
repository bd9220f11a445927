/* Built for: bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64 */
/* Built for: complex64 complex128 */
#include "kernels/kernel_tmpl.h"

#include "kernels/convert_kernels.h"
#include "kernels/half_chunk.h"

#include <math.h>

#if defined(ELEM_IS_SIGNED) || defined(ELEM_IS_UNSIGNED)
#define IS_INTEGER
#include "kernels/saturate.h"
#include "kernels/wide_integer.h"
#endif

/* `number` holds the real value of any elem. */
#ifdef ELEM_IS_HALF
typedef float number;
#else
typedef component number;
#endif

static ALWAYS_INLINE number load(const void *data, int64_t index) {
#if defined(ELEM_float16)
    return float16_to_float(((const elem *)data)[index]);
#elif defined(ELEM_bfloat16)
    return bfloat16_to_float(((const elem *)data)[index]);
#elif defined(ELEM_IS_BOOL)
    return (number)((((const elem *)data)[index] + UINT8_MAX) >> 8); /* gcc cannot vectorise (float)(x != 0) */
#elif defined(ELEM_IS_COMPLEX)
    return ((const component *)data)[2 * index];
#else
    return ((const elem *)data)[index];
#endif
}

static void to_bool(void *restrict to, const void *restrict from, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
#ifdef ELEM_IS_COMPLEX
        ((uint8_t *)to)[i] = ((const elem *)from)[i] != 0;
#else
        ((uint8_t *)to)[i] = load(from, i) != 0;
#endif
    }
}

static void to_float32(void *restrict to, const void *restrict from, int64_t count) {
    int64_t i = 0;
#ifdef ELEM_float16
    for (; i + HALF_CHUNK <= count; i += HALF_CHUNK)
        float16_widen_chunk((float *)to + i, (const elem *)from + i);
#endif
    for (; i < count; i++)
        ((float *)to)[i] = (float)load(from, i);
}

static void to_float64(void *restrict to, const void *restrict from, int64_t count) {
    int64_t i = 0;
#ifdef ELEM_float16
    for (; i + HALF_CHUNK <= count; i += HALF_CHUNK) {
        float wide[HALF_CHUNK];
        float16_widen_chunk(wide, (const elem *)from + i);
#pragma omp simd
        for (int k = 0; k < HALF_CHUNK; k++)
            ((double *)to)[i + k] = wide[k];
    }
#endif
    for (; i < count; i++) {
#if defined(IS_INTEGER) && ELEM_BYTES == 8
        ((double *)to)[i] = double_from_wide_integer(load(from, i));
#else
        ((double *)to)[i] = (double)load(from, i);
#endif
    }
}

#if defined(IS_INTEGER) && ELEM_BYTES == 8
static void to_float64_odd(void *restrict to, const void *restrict from, int64_t count) {
    const elem excess = 0x7ff; /* the bits that a 53-bit significand may have no room for */
    for (int64_t i = 0; i < count; i++) {
        elem value = load(from, i);
        if (fabs((double)value) >= 0x1p53 && (value & excess))
            value = (value & ~excess) | (excess + 1);
        ((double *)to)[i] = (double)value;
    }
}
#endif

#if defined(IS_INTEGER) || defined(ELEM_IS_BOOL)
static void to_int32(void *restrict to, const void *restrict from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((uint32_t *)to)[i] = (uint32_t)load(from, i);
}

static void to_int64(void *restrict to, const void *restrict from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((uint64_t *)to)[i] = (uint64_t)load(from, i);
}
#endif

#if defined(IS_INTEGER)
static void from_int32(void *restrict to, const void *restrict from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((elem *)to)[i] = (elem)((const int32_t *)from)[i];
}

static void from_int64(void *restrict to, const void *restrict from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        ((elem *)to)[i] = (elem)((const int64_t *)from)[i];
}

static void from_float32(void *restrict to, const void *restrict from, int64_t count) {
    saturate_all(to, from, count, false);
}

static void from_float64(void *restrict to, const void *restrict from, int64_t count) {
    saturate_all(to, from, count, true);
}
#elif defined(ELEM_IS_HALF)
static ALWAYS_INLINE elem narrow_float(float value) {
#ifdef ELEM_float16
    return float16_from_float(value);
#else
    return bfloat16_from_float(value);
#endif
}

/* Rounds to odd at 13 bits, so that a second rounding to 16-bit floats gives what a single one would. A float holds
 * that many bits wherever they matter, even among its subnormal numbers. */
static ALWAYS_INLINE float odd_float(double value) {
    const uint64_t bits = double_to_bits(value), dropped = (UINT64_C(1) << 40) - 1;
    return (float)double_from_bits((bits | ((bits & dropped) + dropped)) & ~dropped);
}

static ALWAYS_INLINE elem narrow_double(double value) {
    return narrow_float(odd_float(value));
}
#elif !defined(ELEM_IS_BOOL)
static ALWAYS_INLINE elem narrow_float(float value) {
    return (component)value;
}

static ALWAYS_INLINE elem narrow_double(double value) {
    return (component)value;
}
#endif

#if !defined(IS_INTEGER) && !defined(ELEM_IS_BOOL)
static void from_float32(void *restrict to, const void *restrict from, int64_t count) {
    int64_t i = 0;
#ifdef ELEM_float16
    for (; i + HALF_CHUNK <= count; i += HALF_CHUNK)
        float16_narrow_chunk((elem *)to + i, (const float *)from + i);
#elif defined(ELEM_bfloat16)
    for (; i + HALF_CHUNK <= count; i += HALF_CHUNK)
        bfloat16_narrow_chunk((elem *)to + i, (const float *)from + i);
#endif
    for (; i < count; i++)
        ((elem *)to)[i] = narrow_float(((const float *)from)[i]);
}

static void from_float64(void *restrict to, const void *restrict from, int64_t count) {
    int64_t i = 0;
#ifdef ELEM_float16
    for (; i + HALF_CHUNK <= count; i += HALF_CHUNK) {
        float odd[HALF_CHUNK];
#pragma omp simd
        for (int k = 0; k < HALF_CHUNK; k++)
            odd[k] = odd_float(((const double *)from)[i + k]);
        float16_narrow_chunk((elem *)to + i, odd);
    }
#endif
    for (; i < count; i++)
        ((elem *)to)[i] = narrow_double(((const double *)from)[i]);
}
#endif

static const ConvertKernels kernels = {
    .to_hub[HUB_BOOL] = to_bool,
    .to_hub[HUB_FLOAT32] = to_float32,
    .to_hub[HUB_FLOAT64] = to_float64,
#if defined(IS_INTEGER) && ELEM_BYTES == 8
    .to_hub[HUB_FLOAT64_ODD] = to_float64_odd,
#endif
#if defined(IS_INTEGER) || defined(ELEM_IS_BOOL)
    .to_hub[HUB_INT32] = to_int32,
    .to_hub[HUB_INT64] = to_int64,
#endif
#ifdef IS_INTEGER
    .from_hub[HUB_INT32] = from_int32,
    .from_hub[HUB_INT64] = from_int64,
#endif
#ifndef ELEM_IS_BOOL
    .from_hub[HUB_FLOAT32] = from_float32,
    .from_hub[HUB_FLOAT64] = from_float64,
    .from_hub[HUB_FLOAT64_ODD] = from_float64,
#endif
};
EXPORT_KERNELS(ConvertKernels, kernels);
