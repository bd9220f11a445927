/* Control of the CPU's caches. */
#pragma once

#include <stddef.h>

/* Writes the bytes back to memory and drops them from every cache of every core. */
void cache_evict(const void *data, size_t bytes);
