/* For templates: a * b + c, in one step where the processor has one. */
#pragma once

#include "ops/kernel_tmpl.h"

#include <math.h>

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
enum { HAS_FUSED_STEP = true };
#else
enum { HAS_FUSED_STEP = false };
#endif

static ALWAYS_INLINE float fused(float a, float b, float c) {
    return HAS_FUSED_STEP ? fmaf(a, b, c) : a * b + c;
}

static ALWAYS_INLINE double fused_double(double a, double b, double c) {
    return HAS_FUSED_STEP ? fma(a, b, c) : a * b + c;
}
