/* Whole powers of complex numbers, which exp(y log x) would round even where the result can be held exactly. */
#pragma once

#include "core/dtype.h"

/* Returns false where the general formula must serve: for an exponent that is not whole, a base that is 0 or not
 * finite, and a power too high to be exact. Anything to the power 0 is 1. */
bool complex_whole_power(Scalar base, Scalar exponent, Scalar *power);
