/* Vectorised conversion between any two dtypes. */
#pragma once

#include "core/dtype.h"
#include "platform/isa.h"

typedef struct Conversion Conversion;

/* Call it while preparing. The result lives in `arena`. */
const Conversion *conversion_new(Arena *arena, DType from, DType to, Isa isa);

/* Converts `count` contiguous elements between buffers that do not overlap, on the calling thread. Values convert as
 * in dtype_store, rounding once, except that integer to integer wraps, as does a float into int4 or uint1: past int32's
 * range it gives 0. */
void convert(const Conversion *conversion, void *restrict to, const void *restrict from, int64_t count);
