#include "ops/native/histogram/binning.h"

#include <math.h>

static long double round_to(BinArithmetic arithmetic, long double value) {
    return arithmetic == BIN_SINGLE ? (float)value : (double)value;
}

static bool fits_integers(Range range, int64_t bins) {
    return range.lo == truncl(range.lo) && range.hi == truncl(range.hi) &&
           fmaxl(fabsl(range.lo), fabsl(range.hi)) * (long double)bins < 0x1p125L;
}

Binning binning_choose(DType dtype, Range range, int64_t bins) {
    bool integers = dtype_in(dtype, DTYPES_INTEGER);
    if (integers && fits_integers(range, bins))
        return (Binning){BIN_INTEGER, range, bins};

    BinArithmetic arithmetic = integers || dtype == DTYPE_FLOAT64 ? BIN_DOUBLE : BIN_SINGLE;
    for (; arithmetic < BIN_EXTENDED; arithmetic++) {
        Range rounded = {round_to(arithmetic, range.lo), round_to(arithmetic, range.hi)};
        if (!isfinite(rounded.lo) || !isfinite(rounded.hi) || rounded.lo == rounded.hi)
            continue;
        /* Bounds that survive rounding stay rounded in a wider type, so that data equal to them still counts. */
        range = rounded;
        long double span = round_to(arithmetic, range.hi - range.lo);
        if (isfinite(round_to(arithmetic, span * round_to(arithmetic, (long double)bins))))
            break;
    }
    return (Binning){arithmetic, range, bins};
}
