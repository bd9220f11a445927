/* Combines terms in long double, and bounds the error of a kernel that combines them in any sound order. */
#pragma once

#include "ops/old/estimate.h"

/* The largest and the smallest product of neighbouring factors. */
typedef struct {
    long double high, low;
} Reach;

typedef struct {
    Primitive combine;
    DType dtype, rounding; /* whose range and whose digits a right kernel has */
    int64_t count;
    int64_t chosen;     /* for a max or min: the number of the first term that has its value */
    Scalar value, lost; /* `lost` is what rounding took from a sum */
    long double error;  /* inherited from the terms; relative, for a product */
    Specials specials;  /* those that the terms may be */

    /* Of a sum: its finite terms' sizes. Two `extreme` ones of a sign overflow, so they meet exactly or not at all. */
    long double rising, falling, ordinary, extreme;
    Scalar extreme_sum;
    bool extremes_differ;

    /* Of a product, over its finite factors other than 0: runs that end at the last, and all runs. */
    Reach latest, widest;
    long double prefix, largest_prefix;
    bool has_zero;
} Tally;

Tally tally_new(Primitive combine, DType dtype, DType rounding);
void tally_add(Tally *tally, const Outcome *term);
Outcome tally_result(const Tally *tally);
