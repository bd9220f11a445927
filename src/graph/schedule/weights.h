/* A large tensor of bytes that a formula makes into a product's factor, as quantised weights are. Stored, that would be
 * several times their size, so the product computes it a panel at a time. */
#pragma once

#include "graph/schedule/value.h"

enum { FEWEST_WEIGHTS = 256 << 10 };

static inline bool could_be_weights(DType dtype, int64_t elements) {
    return dtype_in(dtype, DTYPES(INT8) | DTYPES(UINT8)) && elements >= FEWEST_WEIGHTS;
}

/* If the factor is such a formula, numbers its inputs as a contraction wants them: the weights first, then a gap for
 * the other factor, then the side inputs. Otherwise false. */
bool put_weights_first(Arena *arena, Compiled *factor);
