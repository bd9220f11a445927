/* Memory for tensors and workspace. */
#pragma once

#include <stddef.h>

/* Aligned to 64 bytes, and in huge pages if large. NULL on failure, but not for 0 bytes. Release it with free(). */
void *memory_allocate(size_t bytes);

/* Faults the pages in, so that a timed call does not. Overwrites some bytes. */
void memory_touch(void *data, size_t bytes, int threads);
