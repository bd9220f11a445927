/* What a file holds in place of a dtype that its format lacks. */
#pragma once

#include "core/tensor.h"

/* The dtypes that NumPy's V1 or V2 may be. */
DTypeSet opaque_dtypes_of_size(int bytes);

/* The shape of the bytes or float16 that stand in for a dtype that a format lacks; returns its rank. Elements are
 * packed along the last axis, or flattened if that does not make whole bytes. */
int stand_in_shape(const Tensor *tensor, bool packed, int64_t shape[MAX_RANK + 1]);
