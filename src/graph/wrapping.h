/* Which casts wrap, for one value. */
#pragma once

#include "kernels/formula/primitive.h"

/* What to store in `to`, so that it holds what convert() would give. */
static inline Scalar wrapped_for(DType from, DType to, Scalar value) {
    if (dtype_in(from, DTYPES_STORED_INTEGER) && dtype_in(to, DTYPES_STORED_INTEGER))
        return wrap_integer(to, (Whole)creall(value));
    return dtype_in(to, DTYPES_SMALL_INTEGER) ? wrap_integer(to, (Whole)creall(dtype_round(DTYPE_INT32, value)))
                                              : value;
}
