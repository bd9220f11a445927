/* For templates: ADD, MUL, MAX and MIN of two elements. Complex numbers have only the first two. */
#pragma once

#include "kernels/formula/number.h"

#ifndef ELEM_IS_COMPLEX
#include "kernels/formula/extremes.h"
#endif

typedef number Combiner(number, number);

static ALWAYS_INLINE number sum_of(number x, number y) {
    return (number)((ring)x + (ring)y);
}

static ALWAYS_INLINE number product_of(number x, number y) {
    return (number)((ring)x * (ring)y);
}
