/* For templates of int64 and uint64. */
#pragma once

#include "kernels/kernel_tmpl.h"

#include "core/half.h"

/* Equals the cast, which AVX2 cannot vectorise: each half becomes the significand of a double with a fixed exponent. */
static inline double double_from_wide_integer(elem value) {
    const uint64_t bias = ELEM_DTYPE == DTYPE_INT64 ? UINT64_C(1) << 63 : 0, bits = (uint64_t)value ^ bias;
    double high = double_from_bits(UINT64_C(0x453) << 52 | bits >> 32) - (0x1p84 + 0x1p52 + (double)bias);
    return high + double_from_bits(UINT64_C(0x433) << 52 | (bits & UINT32_MAX));
}
