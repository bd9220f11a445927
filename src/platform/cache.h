/* Control of the CPU's caches. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

/* Writes the bytes back to memory and drops them from every cache of every core. */
void cache_evict(const void *data, size_t bytes);

/* Asks for bytes ahead of their use; they may lie outside any array. gcc drops a call to a function that only
 * prefetches, unless it is inlined first, and that holds for a caller too. */
__attribute__((always_inline)) static inline void cache_prefetch(const void *base, int64_t offset, int64_t bytes) {
    for (int64_t byte = 0; byte < bytes; byte += CACHE_LINE)
        __builtin_prefetch((const char *)base + offset + byte);
}
