/* The search along one size. */
#pragma once

#include "harness/shrink/tries.h"

typedef Outcome TrySize(void *context, int64_t size);

/* Returns the least size that it finds to fail, which is `failing` if it finds none. Each size that fails is below
 * all that failed before it. */
int64_t ladder_lower(const Tries *tries, int64_t failing, TrySize *try_size, void *context);
