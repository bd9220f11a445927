/* Arithmetic in float32 that widens a 16-bit argument, or narrows its result, on the way. A conversion of its own would
 * take as long as the arithmetic, and gives the same bits. */
#pragma once

#include "kernels/formula/primitive.h"

typedef enum {
    FORM_WIDE,   /* float32 */
    FORM_HALF,   /* the loop's 16-bit float */
    FORM_SINGLE, /* one float32 that stands for all; not for both arguments, nor for the result */
} Form;

typedef struct {
    Form of[2], to;
    const float *scales; /* NULL, or what multiplies each argument first; then neither is single */
} Forms;

typedef void MixedLoop(void *restrict to, const void *x, const void *y, const Forms *forms, int64_t count);

typedef struct {
    MixedLoop *loops[PRIMITIVE_COUNT];
} MixedKernels;
