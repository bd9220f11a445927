/* The one case of the tensor algebra that the vendor's library computes. */
#pragma once

#include "ops/problem.h"

/* Whether an ElementwiseBinary is a flat a + c in float32. The vendor's kernel ignores scalars, modes and strides, and
 * its API refuses other operators, other dtypes, rank 0 and empty tensors. */
bool route_is_plain_sum(const Problem *problem);
