#include "ops/native/histogram/index.h"

#include <math.h>

/* floor(numerator * 2^places / divisor) modulo 2^128, for a divisor below 2^127. */
static Uint128 fixed_point_ratio(Uint128 numerator, Uint128 divisor, int places) {
    Uint128 ratio = numerator / divisor, rest = numerator % divisor;
    for (int bit = 0; bit < places; bit++) {
        bool set = 2 * rest >= divisor;
        rest = 2 * rest - (set ? divisor : 0);
        ratio = 2 * ratio + set;
    }
    return ratio;
}

static IntegerRule integer_rule(DType dtype, const Binning *binning) {
    const DTypeTraits *traits = dtype_traits(dtype);
    Int128 lo = (Int128)binning->range.lo, hi = (Int128)binning->range.hi;
    Int128 least = MAX(lo, (Int128)traits->lowest), greatest = MIN(hi, (Int128)traits->highest);
    if (least > greatest)
        return (IntegerRule){.none = UINT64_MAX};
    Uint128 span = (Uint128)(hi - lo), numerator = (Uint128)((least - lo) * binning->bins);
    return (IntegerRule){.least = (uint64_t)least,
                         .width = (uint64_t)(greatest - least),
                         .bins = (uint64_t)binning->bins,
                         .numerator = numerator,
                         .span = span,
                         .start = fixed_point_ratio(numerator, span, 64),
                         .slope = fixed_point_ratio((Uint128)binning->bins, span, 64),
                         .slope_tail = (uint64_t)fixed_point_ratio((Uint128)binning->bins, span, 128)};
}

/* With the bounds and span * bins below a float's limit of consecutive integers, only the division rounds, and a
 * quotient that is 1 / span or more short of a whole number cannot round up to it. */
static bool exact_below(const Binning *binning, long double limit) {
    Range range = binning->range;
    return fabsl(range.lo) < limit && fabsl(range.hi) < limit &&
           (range.hi - range.lo) * (long double)binning->bins < limit;
}

IndexRule index_rule(DType dtype, Binning binning) {
    IndexRule rule = {.binning = binning};
    if (binning.arithmetic != BIN_INTEGER)
        return rule;
    if (exact_below(&binning, 0x1p24L))
        rule.binning.arithmetic = BIN_SINGLE;
    else if (exact_below(&binning, 0x1p53L))
        rule.binning.arithmetic = BIN_DOUBLE;
    else
        rule.integer = integer_rule(dtype, &binning);
    return rule;
}
