/* For loops that are built for unsigned integers alone, since the sign would change none of their bits. */
#pragma once

#include "core/dtype.h"

/* For a dtype of at most 8 bytes. */
static inline DType unsigned_of_size(DType dtype) {
    static const DType by_size[] = {[1] = DTYPE_UINT8, [2] = DTYPE_UINT16, [4] = DTYPE_UINT32, [8] = DTYPE_UINT64};
    return by_size[dtype_size(dtype)];
}

static inline DType without_sign(DType dtype) {
    return dtype_in(dtype, DTYPES_INTEGER) ? unsigned_of_size(dtype) : dtype;
}
