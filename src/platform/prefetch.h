/* Asking for memory ahead of its use. */
#pragma once

#include <stdint.h>

enum { CACHE_LINE = 64 };

/* The range may lie outside any array. gcc drops a call to a function that only prefetches, unless it is inlined
 * first, and that holds for a caller too. */
__attribute__((always_inline)) static inline void prefetch_range(const void *base, int64_t offset, int64_t bytes) {
    for (int64_t byte = 0; byte < bytes; byte += CACHE_LINE)
        __builtin_prefetch((const char *)base + offset + byte);
}
