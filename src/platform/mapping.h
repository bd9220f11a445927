/* Files read in place, which saves fresh pages and a copy. */
#pragma once

#include "platform/memory.h"

/* These bytes of a file, read-only; no data if they cannot be mapped. If the file shrinks, the rest reads as zeros. */
Memory mapping_open(const char *path, size_t offset, size_t bytes);

/* Whether that has happened to any since the last call. */
bool mapping_was_cut(void);
