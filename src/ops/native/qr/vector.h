/* For Qr's templates: the ranges in which a register's components are safe. */
#pragma once

#include "kernels/vector.h"

#include <float.h>
#include <math.h>

#ifdef SINGLE_PRECISION
static const component smallest_normal = FLT_MIN, huge_entry = 0x1p100F, tiny_entry = 0x1p-60F;
#else
static const component smallest_normal = DBL_MIN, huge_entry = 0x1p996, tiny_entry = 0x1p-900;
#endif

static ALWAYS_INLINE Mask sign_bits(void) {
    return (Mask)-splat(0);
}

/* The larger of `largest` and the magnitude of `value`, which is passed over if it is NaN. */
static ALWAYS_INLINE Vector larger_magnitude(Vector largest, Vector value) {
    Vector magnitude = (Vector)((Mask)value & ~sign_bits());
#ifdef AVX
    return AVX(max)(magnitude, largest);
#else
    return choose((Mask)(magnitude > largest), magnitude, largest);
#endif
}

/* Scaling a column of A scales that column of R and nothing else. This is the power of two for a column with this
 * largest entry: 1, unless its sums could overflow or its rounding errors would be subnormal. */
static ALWAYS_INLINE Vector balancing_scale(Vector largest) {
    Vector upwards = choose((Mask)(largest < tiny_entry), splat(1 / tiny_entry), splat(1));
    return choose((Mask)(largest > huge_entry), splat(0x1p-28F), upwards);
}

/* The power of two that brings `largest`, or the smallest normal number if that is more, into [1, 2). */
static ALWAYS_INLINE Vector normalising_scale(Vector largest) {
    Mask exponent = (Mask)larger_magnitude(splat(smallest_normal), largest) & (Mask)splat(INFINITY);
    return (Vector)((Mask)splat(1) - exponent + (Mask)splat(1));
}
