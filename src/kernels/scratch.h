/* Lays out an engine's scratch space in parts that start on cache lines. */
#pragma once

#include "core/tensor.h"
#include "platform/cache.h"

/* Saturates, as size_add does. */
static inline size_t in_whole_lines(size_t bytes) {
    return size_multiply(bytes / CACHE_LINE + (bytes % CACHE_LINE != 0), CACHE_LINE);
}

/* Adds a part for `count` elements to `total`, and returns its offset. */
static inline size_t scratch_part(size_t *total, int64_t count, size_t element_bytes) {
    size_t offset = *total;
    *total = size_add(offset, in_whole_lines(size_multiply((size_t)count, element_bytes)));
    return offset;
}
