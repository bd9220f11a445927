/* Buffers that show what a kernel did to them: poisoned inside, and fenced on both sides. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { GUARD_BYTES = 256 };

/* `block` holds `bytes` and a fence at each end. Fills all of it with poison and returns the part between the fences.
 * The poison is NaN in every float dtype and is no likely integer. */
void *guard_arm(void *block, size_t bytes);

/* NULL if both fences stand; else "before the start" or "past the end". */
const char *guard_breach(const void *data, size_t bytes);
