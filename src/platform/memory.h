/* Memory for tensors and workspace. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MEMORY_MARGIN = 4096 };

typedef struct {
    void *data; /* aligned to 64 bytes, and in huge pages if large; NULL on failure, but not for 0 bytes */
    size_t bytes;
    void *block;
    size_t mapped_bytes; /* of the block, if it is a file's */
} Memory;

/* Give buffers that are used together different ordinals, and they will not compete for the same sets of the caches. */
Memory memory_allocate(size_t bytes, unsigned ordinal);

/* Memory of such a size has MEMORY_MARGIN spare bytes before it and after it. */
bool memory_is_large(size_t bytes);

/* Gives the pages back to the system and keeps the addresses. The contents are lost. */
void memory_discard(void *data, size_t bytes);

/* Large memory that is not shared is missing from the forks made meanwhile. */
void memory_share_with_forks(const Memory *memory, bool shared);

void memory_free(Memory *memory);

/* Faults the pages in, so that a timed call does not. Overwrites some bytes. */
void memory_touch(void *data, size_t bytes, int threads);
