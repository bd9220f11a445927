/* The arithmetic in which bin = trunc((x - lo) * bins / (hi - lo)) is evaluated. */
#pragma once

#include "core/dtype.h"

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 Uint128;

/* Both ends count. */
typedef struct {
    long double lo, hi;
} Range;

typedef enum { BIN_SINGLE, BIN_DOUBLE, BIN_EXTENDED, BIN_INTEGER, BIN_ARITHMETIC_COUNT } BinArithmetic;

typedef struct {
    BinArithmetic arithmetic; /* float, double, long double or Int128: no step overflows in it */
    Range range;              /* exact in that arithmetic, with lo < hi */
    int64_t bins;
} Binning;

/* For a finite range with lo < hi. */
Binning binning_choose(DType dtype, Range range, int64_t bins);
