/* Vectorised evaluation of the bin formula. */
#pragma once

#include "ops/native/histogram/binning.h"
#include "ops/native/histogram/count.h"

/* Exact integer binning without a division. With d = x - least, the bin is (numerator + d * bins) / span. The 64.64
 * fixed-point line start + d * slope falls short of that by under INTEGER_RULE_SHORTFALL of its last place, so only a
 * position that close to the next bin needs the exact comparison. */
typedef struct {
    uint64_t least; /* the bits of the least element in range */
    uint64_t width; /* the greatest d */
    uint64_t none;  /* all ones if the dtype has no element in range; else 0 */
    uint64_t bins;
    Uint128 numerator, span, start, slope;
    uint64_t slope_tail; /* the next 64 bits of its fraction */
} IntegerRule;

enum { INTEGER_RULE_SHORTFALL = 3 };

/* The `rule` of the kernels for binning.arithmetic. */
typedef struct {
    Binning binning;
    IntegerRule integer;
} IndexRule;

/* Gives the same bins as `binning` for elements of `dtype`, in the fastest arithmetic that does. */
IndexRule index_rule(DType dtype, Binning binning);

typedef struct {
    CountKernel *count[BIN_ARITHMETIC_COUNT];

    /* For 8- and 16-bit dtypes: writes each element's bin, or -1 if it is not counted. */
    void (*index)(const IndexRule *rule, const void *data, int64_t count, int32_t *bins);
} IndexKernels;
