/* Combines terms in long double, and bounds the error of a kernel that combines them in any sound order. */
#pragma once

#include "ops/engines/formula/primitive.h"

typedef struct {
    Primitive combine;
    DType dtype;
    int64_t count;
    int64_t chosen;           /* for a max or min: the number of the first term that has its value */
    Scalar value, lost;       /* `lost` is what rounding took from a sum */
    long double error;        /* inherited from the terms; relative, for a product */
    long double large, small; /* the sum of the finite terms' sizes; or the products of those above and below 1 */
} Tally;

Tally tally_new(Primitive combine, DType dtype);
void tally_add(Tally *tally, Estimate term);
Estimate tally_result(const Tally *tally);
