/* Which casts wrap, for one value. */
#pragma once

#include "kernels/formula/primitive.h"

#include <math.h>

/* What to store in `to`, so that it holds what convert() would give. */
static inline Scalar wrapped_for(DType from, DType to, Scalar value) {
    if (dtype_in(from, DTYPES_STORED_INTEGER) && dtype_in(to, DTYPES_STORED_INTEGER))
        return wrap_integer(to, (Whole)creall(value));
    if (dtype_in(to, DTYPES_SMALL_INTEGER))
        return fabsl(creall(value)) < 0x1p31L ? wrap_integer(to, (Whole)creall(value)) : 0;
    return value;
}
